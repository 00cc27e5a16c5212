package kafka

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"os"
	"regexp"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
	"github.com/youmark/pkcs8"
	"software.sslmate.com/src/go-pkcs12"
)

// security reads the properties of both the Java client and librdkafka. No message repeats a secret.
func security(p *properties) (options []kgo.Opt) {
	protocol := p.choice("security.protocol", "PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")
	if strings.HasSuffix(protocol, "SSL") {
		options = append(options, kgo.DialTLSConfig(tlsConfig(p, "")))
	}
	if strings.HasPrefix(protocol, "SASL") {
		options = append(options, kgo.SASL(mechanism(p)))
	}
	return options
}

func mechanism(p *properties) sasl.Mechanism {
	user, password := jaasLogin(p.text("sasl.jaas.config", ""))
	user, password = p.text("sasl.username", user), p.text("sasl.password", password)
	name := "sasl.mechanism"
	if _, plural := p.given[name+"s"]; plural {
		name += "s"
	}
	kind := p.choice(name, "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")
	if user == "" || password == "" {
		p.fail("SASL needs sasl.username and sasl.password, or a sasl.jaas.config that has both")
	}
	switch kind {
	case "SCRAM-SHA-256":
		return scram.Auth{User: user, Pass: password}.AsSha256Mechanism()
	case "SCRAM-SHA-512":
		return scram.Auth{User: user, Pass: password}.AsSha512Mechanism()
	}
	return plain.Auth{User: user, Pass: password}.AsMechanism()
}

func jaasLogin(config string) (user, password string) {
	option := regexp.MustCompile(`(\w+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^\s;]+))`)
	escape, options := regexp.MustCompile(`\\(.)`), map[string]string{}
	for _, match := range option.FindAllStringSubmatch(config, -1) {
		options[match[1]] = escape.ReplaceAllString(match[2]+match[3]+match[4], "$1")
	}
	return options["username"], options["password"]
}

// tlsConfig reads the ssl properties that follow the prefix.
func tlsConfig(p *properties, prefix string) *tls.Config {
	ssl, config := prefix+"ssl.", &tls.Config{MinVersion: tls.VersionTLS12}
	p.text(ssl+"truststore.type", "") // the contents tell
	p.text(ssl+"keystore.type", "")
	var err error
	if store := p.material(ssl, "truststore.certificates", "ca.pem", "truststore.location", "ca.location"); store != nil {
		if config.RootCAs, err = authorities(store, p.text(ssl+"truststore.password", "")); err != nil {
			p.fail("cannot read %struststore: %w", ssl, err)
		}
	}
	store := p.material(ssl, "keystore.certificate.chain", "keystore.key", "certificate.pem", "key.pem", "keystore.location", "certificate.location", "key.location")
	if store != nil {
		storePassword := p.text(ssl+"keystore.password", "")
		own, err := identity(store, storePassword, p.text(ssl+"key.password", storePassword))
		if config.Certificates = []tls.Certificate{own}; err != nil {
			p.fail("cannot read %skeystore: %w", ssl, err)
		}
	}
	if p.choice(ssl+"endpoint.identification.algorithm", "https", "none", "") != "https" {
		// Go checks the host's name together with the chain, so the chain alone has to be checked here.
		config.InsecureSkipVerify = true
		config.VerifyConnection = func(state tls.ConnectionState) error {
			options := x509.VerifyOptions{Roots: config.RootCAs, Intermediates: x509.NewCertPool()}
			for _, certificate := range state.PeerCertificates[1:] {
				options.Intermediates.AddCert(certificate)
			}
			_, err := state.PeerCertificates[0].Verify(options)
			return err
		}
	}
	return config
}

// material joins the properties that are given, with a file's contents for each location.
func (p *properties) material(prefix string, names ...string) []byte {
	var parts [][]byte
	for _, name := range names {
		part := []byte(p.text(prefix+name, ""))
		if len(part) == 0 {
			continue
		}
		if strings.HasSuffix(name, ".location") {
			var err error
			if part, err = os.ReadFile(string(part)); err != nil {
				p.fail("%s%s: %w", prefix, name, err)
			}
		}
		parts = append(parts, part)
	}
	if parts == nil {
		return nil
	}
	return bytes.Join(parts, []byte("\n"))
}

var errJKS = errors.New("it is in the JKS format; convert it with keytool -importkeystore -deststoretype pkcs12")

func isJKS(store []byte) bool { return bytes.HasPrefix(store, []byte("\xFE\xED\xFE\xED")) }

func authorities(store []byte, password string) (*x509.CertPool, error) {
	pool := x509.NewCertPool()
	if pool.AppendCertsFromPEM(store) {
		return pool, nil
	}
	if isJKS(store) {
		return nil, errJKS
	}
	certificates, err := pkcs12.DecodeTrustStore(store, password)
	for _, certificate := range certificates {
		pool.AddCert(certificate)
	}
	return pool, err
}

func identity(store []byte, storePassword, keyPassword string) (tls.Certificate, error) {
	if isJKS(store) {
		return tls.Certificate{}, errJKS
	}
	if block, _ := pem.Decode(store); block == nil {
		key, leaf, chain, err := pkcs12.DecodeChain(store, storePassword)
		if err != nil {
			return tls.Certificate{}, err
		}
		own := tls.Certificate{PrivateKey: key, Certificate: [][]byte{leaf.Raw}}
		for _, certificate := range chain {
			own.Certificate = append(own.Certificate, certificate.Raw)
		}
		return own, nil
	}
	for block, rest := pem.Decode(store); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "ENCRYPTED PRIVATE KEY" {
			key, err := pkcs8.ParsePKCS8PrivateKey(block.Bytes, []byte(keyPassword))
			if err != nil {
				return tls.Certificate{}, err
			}
			plain, err := x509.MarshalPKCS8PrivateKey(key)
			if err != nil {
				return tls.Certificate{}, err
			}
			return tls.X509KeyPair(store, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: plain}))
		}
	}
	return tls.X509KeyPair(store, store)
}
