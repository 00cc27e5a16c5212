package admin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"go.yaml.in/yaml/v3"

	"deephavengo/engine/fault"
	"deephavengo/routing/config"
	"deephavengo/routing/store"
)

func (s *session) add() (string, error) {
	type claim struct {
		Namespace string `yaml:"namespace"`
		Table     string `yaml:"tableName,omitempty"`
	}
	var entry struct {
		Endpoint struct {
			Registry      string `yaml:"serviceRegistry,omitempty"`
			Host          string `yaml:"host,omitempty"`
			TailerPort    int    `yaml:"tailerPort,omitempty"`
			TableDataPort int    `yaml:"tableDataPort,omitempty"`
			TLS           bool   `yaml:"tls,omitempty"`
		} `yaml:"endpoint,flow"`
		Storage       string  `yaml:"storage,omitempty"`
		FailoverGroup string  `yaml:"failoverGroup,omitempty"`
		Claims        []claim `yaml:"claims"`
	}
	e := &entry.Endpoint
	e.Host, e.TailerPort, e.TableDataPort, e.TLS = s.Host, s.TailerPort, s.TableDataPort, s.TLS
	if e.TailerPort == 0 && e.TableDataPort == 0 {
		e.Registry = "registry"
	}
	entry.Storage, entry.FailoverGroup = s.Storage, s.FailoverGroup
	for _, claimed := range s.Claims {
		namespace, table, _ := strings.Cut(claimed, ".")
		entry.Claims = append(entry.Claims, claim{namespace, table})
	}
	text, err := yaml.Marshal(entry)
	if err != nil {
		return "", err
	}
	return s.put(string(text), func(stored string) error {
		if stored != "" {
			return fault.Input("there is already an import server named %s. Pass --force to replace it", s.Name)
		}
		return nil
	})
}

func (s *session) delete() (string, error) {
	return "Deleted. Its stored rows stay on its disk.\n", s.edit(func(d *config.Documents) error {
		if _, found := d.ImportServers[s.Name]; !found {
			return s.absent()
		}
		delete(d.ImportServers, s.Name)
		return nil
	})
}

func tabulate(rows [][]string) (string, error) {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			if row[i] = cmp.Or(cell, "-"); strings.ContainsFunc(cell, func(r rune) bool { return !strconv.IsPrint(r) }) {
				row[i] = strconv.Quote(cell)
			}
		}
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	err := columns.Flush()
	return text.String(), err
}

func (s *session) list() (string, error) {
	c, err := s.parse()
	if err != nil {
		return "", err
	}
	rows := [][]string{{"NAME", "TAILER", "TABLE DATA", "STORAGE", "GROUP", "CLAIMS"}}
	for _, server := range c.ImportServers {
		tailer, up := c.Address(server.Name, config.TailerPort)
		data, _ := c.Address(server.Name, config.TableDataPort)
		if server.Endpoint == nil {
			tailer = "embedded"
		} else if !up {
			tailer = "down"
		}
		rows = append(rows, []string{server.Name, tailer, data, server.Storage.Name, server.FailoverGroup, strings.Join(server.Claims(), ",")})
	}
	return tabulate(rows)
}

// checkpoints reads the storages that this machine can see.
func (s *session) checkpoints() (string, error) {
	c, err := s.parse()
	if err != nil {
		return "", err
	}
	rows := [][]string{{"SERVER", "TABLE", "PARTITION", "WRITER", "GENERATION", "STATE", "ROWS", "BYTES", "SOURCE"}}
	seen := map[string]bool{}
	for _, storage := range c.Storages {
		if seen[storage.Root] {
			continue
		}
		seen[storage.Root] = true
		found, err := store.Checkpoints(storage.Root)
		if err != nil {
			return "", err
		}
		for _, k := range found {
			table := k.Namespace + "." + k.Table
			if cmp.Or(s.Name, k.Server) != k.Server || s.Table != "" && s.Table != table && s.Table != k.Namespace {
				continue
			}
			source := string(k.Source)
			if !json.Valid(k.Source) {
				source = fmt.Sprintf("%x", k.Source)
			}
			rows = append(rows, []string{
				k.Server, table, k.Partition, k.Internal, fmt.Sprint(k.Generation), k.State.String(), fmt.Sprint(k.Whole()), fmt.Sprint(k.Bytes), source,
			})
		}
	}
	return tabulate(rows)
}
