// Package etcd keeps the routing configuration in etcd, under PREFIX/config/routing and PREFIX/config/dis/NAME, with
// registrations under PREFIX/registry/NAME.
package etcd

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"strings"
	"time"

	"go.etcd.io/etcd/client/pkg/v3/transport"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"

	"deephavengo/engine/fault"
)

const (
	// patience is how long etcd has to answer one request.
	patience   = 3 * time.Second
	retryEvery = 250 * time.Millisecond
)

// Address says how to reach etcd.
type Address struct {
	client clientv3.Config
	prefix string
	// cache is the folder for the last good configuration, or "" for the user's cache.
	cache string
}

// String leaves the credentials out.
func (a Address) String() string {
	return strings.Join(a.client.Endpoints, ",") + strings.TrimSuffix(a.prefix, "/")
}

// ParseAddress reads etcd[s]://[user:password@]host:port[,host:port][/prefix][?ca=&cert=&key=&cache=]. What it leaves
// out comes from DH_ETCD_USER, DH_ETCD_PASSWORD, DH_ETCD_CA and so on.
func ParseAddress(text string) (a Address, err error) {
	malformed := fault.Input("an etcd address is etcd://host:port[,host:port][/prefix], or etcds:// for TLS")
	scheme, rest, _ := strings.Cut(text, "://")
	end := strings.IndexAny(rest+"/", "/?")
	start := strings.LastIndex(rest[:end], "@") + 1
	u, err := url.Parse(scheme + "://" + rest[:start] + "hosts" + rest[end:])
	if err != nil || scheme != "etcd" && scheme != "etcds" {
		return a, malformed // err would show the password
	}
	if path, _, _ := strings.Cut(rest[end:], "?"); strings.Contains(path, "@") { // the host and prefix would be a password's halves
		return a, fault.Input("in an etcd address, write a password's / as %%2F, or set DH_ETCD_PASSWORD")
	}
	for host := range strings.SplitSeq(rest[start:end], ",") {
		endpoint, err := url.Parse(strings.Replace(scheme, "etcd", "http", 1) + "://" + host)
		if err != nil || endpoint.Hostname() == "" || endpoint.Port() == "" {
			return a, malformed
		}
		a.client.Endpoints = append(a.client.Endpoints, endpoint.String())
	}
	query := u.Query()
	option := func(name string) string {
		defer query.Del(name)
		return cmp.Or(query.Get(name), os.Getenv("DH_ETCD_"+strings.ToUpper(name)))
	}
	password, _ := u.User.Password()
	a.client.Username, a.client.Password = cmp.Or(u.User.Username(), option("user")), cmp.Or(password, option("password"))
	a.prefix, a.cache = "/"+cmp.Or(strings.Trim(u.Path, "/"), "deephaven_go")+"/", option("cache")
	files := transport.TLSInfo{TrustedCAFile: option("ca"), CertFile: option("cert"), KeyFile: option("key")}
	switch {
	case len(query) > 0:
		return a, fault.Input("the options of an etcd address are ca, cert, key and cache")
	case scheme == "etcds":
		if a.client.TLS, err = files.ClientConfig(); err != nil {
			return a, fault.Input("cannot load the certificates for etcd: %w", err)
		}
	case files.TrustedCAFile+files.CertFile+files.KeyFile != "":
		return a, fault.Input("certificates are given, but etcd:// has no TLS: write etcds://")
	}
	return a, nil
}

// connect logs in, if the address has a user. The client lasts until life ends.
func (a Address) connect(life context.Context) (*clientv3.Client, error) {
	settings := a.client
	settings.Context, settings.Logger, settings.DialTimeout = life, zap.NewNop(), patience
	settings.DialKeepAliveTime, settings.DialKeepAliveTimeout = 10*time.Second, patience
	retries := backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: 2 * retryEvery}
	settings.DialOptions = []grpc.DialOption{grpc.WithConnectParams(grpc.ConnectParams{Backoff: retries, MinConnectTimeout: patience})}
	return clientv3.New(settings)
}
