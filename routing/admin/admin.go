// Package admin carries out the commands of dhconfig. Every write is validated as a whole, and refused if it would
// undo an edit that its author has not seen.
package admin

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"deephavengo/connect/disk"
	"deephavengo/engine/fault"
	"deephavengo/routing/config"
	"deephavengo/routing/config/sources"
)

// Request is a command with its arguments.
type Request struct {
	// Command is two words, such as "routing import".
	Command string `json:"command"`
	Address string `json:"config"`
	// Text is the content of --file, or nil.
	Text  *string `json:"text"`
	Force bool    `json:"force"`
	// Abandon allows the removal of an import server whose rows no other has.
	Abandon bool `json:"abandon"`
	// From is the address of another configuration.
	From string `json:"from"`

	Name          string   `json:"name"`
	Claims        []string `json:"claim"`
	Storage       string   `json:"storage"`
	FailoverGroup string   `json:"failover_group"`
	Host          string   `json:"host"`
	TailerPort    int      `json:"tailer_port"`
	TableDataPort int      `json:"table_data_port"`
	TLS           bool     `json:"tls"`

	Table     string `json:"table"`
	Partition string `json:"partition"`
	Internal  string `json:"internal"`
	Service   string `json:"service"`
}

type session struct {
	Request
	ctx    context.Context
	store  config.Store
	folder string
}

// Run returns what the command prints.
func Run(ctx context.Context, r Request) (_ string, err error) {
	s := session{Request: r, ctx: ctx}
	if r.Address == "" {
		if r.Command == "routing validate" && r.Text != nil {
			return verdict(config.Parse(config.Documents{Routing: *r.Text}, "."))
		}
		return "", fault.Input("say where the configuration is, with --config or DH_ROUTING: a folder, or etcd://host:port")
	}
	if s.store, s.folder, err = sources.OpenStore(r.Address); err != nil {
		return "", err
	}
	defer disk.CloseInto(&err, s.store)
	command := map[string]func() (string, error){
		"routing import": s.importDocument, "routing export": s.export, "routing validate": s.validate, "routing explain": s.explain,
		"dis import": s.importDocument, "dis export": s.export, "dis add": s.add, "dis delete": s.delete, "dis list": s.list,
		"checkpoint list": s.checkpoints, "schema copy": s.copySchemas,
	}[r.Command]
	if command == nil {
		return "", fault.Input("there is no command %q", r.Command)
	}
	return command()
}

// An export ends in a comment that says which text it was, so that its import can tell whether that is still stored.
const basisMark = "# dhconfig: keep this line. The import is refused if the stored text is no longer "

func basisOf(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

func cutBasis(marked string) (text, basis string) {
	before, rest, _ := strings.Cut(marked, basisMark)
	basis, after, _ := strings.Cut(rest, "\n")
	return before + after, strings.TrimSpace(basis)
}

// document is the main one, unless the request names an import server.
func (s *session) document(d config.Documents) string {
	if s.Name != "" {
		return d.ImportServers[s.Name]
	}
	return d.Routing
}

func (s *session) export() (string, error) {
	documents, err := s.store.Read(s.ctx)
	text := s.document(documents)
	if err == nil && text == "" {
		err = s.absent()
	}
	return strings.TrimSuffix(text, "\n") + "\n" + basisMark + basisOf(text) + "\n", err
}

func (s *session) absent() error {
	if s.Name != "" {
		return fault.Input("no import server named %s was added by `dhconfig dis`; the others are changed with `dhconfig routing edit`", s.Name)
	}
	return fault.Input("there is no routing configuration yet: store one with `dhconfig routing import`")
}

func (s *session) importDocument() (string, error) {
	if s.Text == nil {
		return "", fault.Input("the command needs --file")
	}
	text, basis := cutBasis(*s.Text)
	return s.put(text, func(stored string) error {
		switch {
		case basis == "" && stored != "":
			return fault.Input("this would replace the stored text. Start from an export, or pass --force")
		case basis != "" && basis != basisOf(stored):
			return fault.Input("somebody has changed the stored text since this export. Export again and redo the edit, or pass --force")
		}
		return nil
	})
}

// put replaces a document, if allowed has no objection to the stored one.
func (s *session) put(text string, allowed func(stored string) error) (string, error) {
	return "Stored.\n", s.edit(func(d *config.Documents) error {
		stored := s.document(*d)
		if s.Name == "" {
			d.Routing = text
		} else if d.ImportServers[s.Name] = text; d.Routing == "" {
			return (&session{}).absent()
		}
		if _, err := config.Parse(*d, s.folder); err != nil || s.Force || stored == text {
			return err
		}
		return allowed(stored)
	})
}

func (s *session) parse() (*config.Config, error) {
	documents, err := s.store.Read(s.ctx)
	if s.Text != nil {
		documents.Routing = *s.Text
	} else if err == nil && documents.Routing == "" {
		err = (&session{}).absent()
	}
	if err != nil {
		return nil, err
	}
	c, err := config.Parse(documents, s.folder)
	if err != nil {
		return nil, err
	}
	registered, err := s.store.Registered(s.ctx)
	return c.WithRegistered(registered), err
}

func verdict(_ *config.Config, err error) (string, error) {
	return "The configuration is valid.\n", err
}

func (s *session) validate() (string, error) { return verdict(s.parse()) }

func (s *session) explain() (string, error) {
	c, err := s.parse()
	if err != nil {
		return "", err
	}
	namespace, table, dotted := strings.Cut(s.Table, ".")
	switch {
	case !dotted:
		return "", fault.Input("name the table as Namespace.Table, not %q", s.Table)
	case (s.Partition == "") != (s.Internal == ""):
		return "", fault.Input("a location has both --partition and --internal")
	case s.Service != "" && s.Service != config.DefaultService && c.Service(s.Service) == nil:
		return "", fault.Input("there is no table data service named %q", s.Service)
	}
	return c.Explain(s.Service, config.Location{TableKey: c.Key(namespace, table), Internal: s.Internal, Partition: s.Partition}), nil
}
