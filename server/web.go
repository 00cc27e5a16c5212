package server

import (
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// Mount serves the handler at a pattern of http.ServeMux, once for each pattern. Only requests that have the key reach
// it: as `?psk=KEY`, as `Authorization: Bearer KEY`, or through the cookie that the former sets.
func (s *Server) Mount(pattern string, handler http.Handler) { s.pages.Handle(pattern, handler) }

func (s *Server) serveHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Referrer-Policy", "no-referrer") // an address may hold the key
	w.Header().Set("X-Content-Type-Options", "nosniff")
	switch {
	case s.isForeign(r):
		http.Error(w, "This request comes from another site.", http.StatusForbidden)
	case !s.admits(w, r):
		http.Error(w, "Add ?psk=KEY to the address, with the key that the server was started with.", http.StatusUnauthorized)
	default:
		if local, ok := r.Context().Value(http.LocalAddrContextKey).(gateAddress); ok {
			local.gate.open()
		}
		s.pages.ServeHTTP(w, r)
	}
}

// isForeign spots another site's script, and a name that was pointed at a server on loopback. Under TLS the browser
// checks the name, and Insecure allows a proxy's.
func (s *Server) isForeign(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		if from, err := url.Parse(origin); err != nil || from.Host != r.Host {
			return true
		}
	}
	host := (&url.URL{Host: r.Host}).Hostname()
	local := host == "localhost" || host == s.config.Host || net.ParseIP(host).IsLoopback()
	return !local && !s.config.Insecure && s.config.CertFile == ""
}

func (s *Server) admits(w http.ResponseWriter, r *http.Request) bool {
	name := "deephaven_go_" + strconv.Itoa(s.Port()) // the ports of one host share their cookies
	if s.isKey(r.URL.Query().Get("psk")) {
		http.SetCookie(w, &http.Cookie{
			Name: name, Value: s.cookie, Path: "/", HttpOnly: true, Secure: s.config.CertFile != "", SameSite: http.SameSiteStrictMode,
		})
		return true
	}
	cookie, err := r.Cookie(name)
	return s.config.Anonymous || err == nil && same(cookie.Value, s.cookie) ||
		s.isKey(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
}
