package kafka

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/twmb/avro"
	"github.com/twmb/franz-go/pkg/sr"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/vec"
	"deephavengo/engine/waits"
)

const (
	mostSchemaBytes = 16 << 20
	mostReferences  = 1000
	// unknownFor is how long the registry is not asked again for a schema that it lacks.
	unknownFor  = 10 * time.Second
	mostUnknown = 10_000
)

// registry is a Confluent-compatible schema registry.
type registry struct {
	client *sr.Client

	mutex   sync.Mutex
	unknown map[int]time.Time
}

// newRegistry returns nil if the properties name none.
func newRegistry(p *properties) *registry {
	urls := strings.FieldsFunc(p.text("schema.registry.url", ""), func(r rune) bool { return r == ',' || r == ' ' })
	if len(urls) == 0 {
		return nil
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: tlsConfig(p, "schema.registry."), IdleConnTimeout: time.Minute}
	options := []sr.ClientOpt{sr.HTTPClient(&http.Client{Transport: bounded{transport}, Timeout: 30 * time.Second})}
	for i, text := range urls {
		if parsed, err := url.Parse(text); err != nil {
			p.fail("schema.registry.url is not a URL")
		} else if parsed.User != nil { // taken out, so that no error shows it
			password, _ := parsed.User.Password()
			options, parsed.User = append(options, sr.BasicAuth(parsed.User.Username(), password)), nil
			urls[i] = parsed.String()
		}
	}
	p.choice("basic.auth.credentials.source", "USER_INFO", "URL")
	if user, password, found := strings.Cut(p.text("basic.auth.user.info", p.text("schema.registry.basic.auth.user.info", "")), ":"); found {
		options = append(options, sr.BasicAuth(user, password))
	}
	if token := p.text("bearer.auth.token", ""); token != "" {
		options = append(options, sr.BearerToken(token))
	}
	client, err := sr.NewClient(append(options, sr.URLs(urls...))...)
	if err != nil {
		p.fail("schema.registry.url: %w", err)
	}
	return &registry{client: client, unknown: map[int]time.Time{}}
}

// bounded limits the size of answers.
type bounded struct{ http.RoundTripper }

func (b bounded) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := b.RoundTripper.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, mostSchemaBytes)
	}
	return response, err
}

type registered struct {
	schema      *avro.Schema
	id, version int
}

// find returns a version of a subject: a number or "latest". If text is given, it is registered first.
func (r *registry) find(ctx *exec.Context, subject, version, text string) (registered, error) {
	if r == nil {
		return registered{}, fault.Input("the Avro schema %.60q is not JSON, so the Kafka properties need schema.registry.url", subject)
	}
	number, err := strconv.Atoi(version)
	if version == "latest" {
		number = -1
	} else if err != nil || number < 1 {
		return registered{}, fault.Input("schema_version must be a positive number or \"latest\", not %q", version)
	}
	var found registered
	err = waits.Abandon(ctx, func(ctx context.Context) (err error) {
		var s sr.SubjectSchema
		if text == "" {
			s, err = r.client.SchemaByVersion(ctx, subject, number)
		} else if s, err = r.client.CreateSchema(ctx, subject, sr.Schema{Schema: text}); err == nil && number > 0 && s.Version != number {
			err = fmt.Errorf("it was published as version %d, not %d", s.Version, number)
		}
		if found.id, found.version = s.ID, s.Version; err == nil {
			found.schema, err = r.parse(ctx, s.Schema, new(avro.SchemaCache), map[sr.SchemaReference]bool{})
		}
		if err != nil {
			return fault.Input("schema registry, subject %s: %w", subject, err)
		}
		return nil
	})
	if err != nil {
		return registered{}, err
	}
	return found, nil
}

var errBadSchema = errors.New("not a usable Avro schema")

func (r *registry) parse(ctx context.Context, s sr.Schema, cache *avro.SchemaCache, seen map[sr.SchemaReference]bool) (*avro.Schema, error) {
	if s.Type != sr.TypeAvro {
		return nil, fmt.Errorf("%w: it is %v", errBadSchema, s.Type)
	}
	for _, reference := range s.References {
		if seen[reference] {
			continue
		}
		if seen[reference] = true; len(seen) > mostReferences {
			return nil, fmt.Errorf("%w: it refers to more than %d others", errBadSchema, mostReferences)
		}
		other, err := r.client.SchemaByVersion(ctx, reference.Subject, reference.Version)
		if err == nil {
			_, err = r.parse(ctx, other.Schema, cache, seen)
		}
		if err != nil {
			return nil, err
		}
	}
	schema, err := cache.Parse(s.Schema)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errBadSchema, err)
	}
	return schema, nil
}

var errUnknownSchema = errors.New("the schema registry does not have it")

// byID is a codec.SchemaLookup. While the registry is out of reach it waits, so that no good record is rejected.
func (r *registry) byID(s *vec.Scratch, id int) (*avro.Schema, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if time.Since(r.unknown[id]) < unknownFor {
		return nil, errUnknownSchema
	}
	var schema *avro.Schema
	var verdict error
	err := waits.Abandon(s.Ctx, func(ctx context.Context) error {
		for tries := 1; ; tries++ {
			found, err := r.client.SchemaByID(ctx, id)
			if err == nil {
				schema, err = r.parse(ctx, found, new(avro.SchemaCache), map[sr.SchemaReference]bool{})
			}
			answer, answered := errors.AsType[*sr.ResponseError](err)
			_, tooLarge := errors.AsType[*http.MaxBytesError](err)
			switch {
			case err == nil || tooLarge || errors.Is(err, errBadSchema):
				verdict = err
				return nil
			case answered && (answer.StatusCode == http.StatusUnauthorized || answer.StatusCode == http.StatusForbidden):
				return fault.Input("schema registry: %w", err)
			case answered && (answer.StatusCode == http.StatusNotFound || answer.StatusCode == http.StatusBadRequest):
				verdict = errUnknownSchema
				return nil
			case tries == 1 && ctx.Err() == nil:
				slog.Warn("the schema registry does not answer; Kafka records wait for it", "cause", err)
			}
			if !waits.Sleep(ctx, min(time.Duration(tries)*100*time.Millisecond, 5*time.Second)) {
				return ctx.Err()
			}
		}
	})
	if err != nil {
		s.Fail(err)
		return nil, err
	}
	if errors.Is(verdict, errUnknownSchema) {
		if len(r.unknown) == mostUnknown {
			clear(r.unknown)
		}
		r.unknown[id] = time.Now()
	}
	return schema, verdict
}
