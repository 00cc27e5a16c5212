// Package store keeps intraday locations on disk. A location has one writer, its rows are known by position, and every
// copy of it is a prefix of the same sequence. So an append can be repeated, and any holder can serve or resume it.
package store

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"deephavengo/engine/fault"
	"deephavengo/routing/block"
)

// MostNameBytes keeps an escaped name within the 255 bytes that file systems allow.
const MostNameBytes = 64

// Follow as the end of a Range reads rows as they come, until the location is closed.
const Follow = math.MaxInt64

// ErrGone says that rows are not, or no longer, where they were asked for.
var ErrGone = fault.Input("the rows are not there")

// Location names one writer's rows in one partition of a table.
type Location struct {
	Namespace string `json:"namespace"`
	Table     string `json:"table"`
	Partition string `json:"partition"`
	Internal  string `json:"internal"`
	// Generation counts the times that the writer's location was closed before.
	Generation int `json:"generation,omitempty"`
}

// State only ever rises.
type State int

// The states. A merge seals all copies, so that it can learn the final row count, and then closes them.
const (
	Active State = iota
	Sealed
	Closed
	// Dropped is a closed location without its rows.
	Dropped
)

func (s State) String() string {
	return [...]string{"active", "sealed", "closed", "dropped"}[min(max(s, 0), Dropped)]
}

// Progress is how far a location has got.
type Progress struct {
	Rows int64 `json:"rows"`
	// Unfinished counts the last rows, if the end of their append has not come. Queries do not see them.
	Unfinished int64 `json:"unfinished,omitempty"`
	// Source is where the source stood after SourceRows rows.
	Source     []byte `json:"source,omitempty"`
	SourceRows int64  `json:"source_rows,omitempty"`
}

// Status is one holder's copy of a location.
type Status struct {
	Location
	Progress
	State State `json:"state,omitempty"`
	// Final is where a closed location ends. A copy may still have fewer rows, or an unfinished append after them.
	Final Ending `json:"final,omitzero"`
}

// Ending is how far a location had got when it was closed.
type Ending struct {
	Progress
	At time.Time `json:"at"`
}

// Range asks for the rows from From up to To.
type Range struct {
	Location
	From int64 `json:"from"`
	To   int64 `json:"to"`
	// Columns is nil for all.
	Columns []string `json:"columns"`
}

// Holder serves locations.
type Holder interface {
	// Watch calls each with all locations of a table, and then with those that changed, until ctx ends. An empty
	// namespace stands for all tables.
	Watch(ctx context.Context, namespace, table string, each func([]Status) error) error
	// Read calls each with consecutive blocks that start at r.From, and that the callee may keep but not change.
	Read(ctx context.Context, r Range, each func(block.Block) error) error
}

// Acceptor takes rows.
type Acceptor interface {
	// Append returns when the blocks are on disk. It skips rows that it has, and stops at a gap or at the end of a
	// sealed or closed location: the status tells.
	Append(ctx context.Context, l Location, blocks []block.Block) (Status, error)
	// Settle raises a location to the State, and the Final, of a status.
	Settle(ctx context.Context, to Status) (Status, error)
}

// Whole is the number of rows that queries see.
func (p Progress) Whole() int64 { return p.Rows - p.Unfinished }

// Finished is the progress without an unfinished append.
func (p Progress) Finished() Progress {
	p.Rows, p.Unfinished = p.Whole(), 0
	return p
}

func (p *Progress) advance(b block.Block) {
	if p.Unfinished += int64(b.Rows()); !b.Unfinished() {
		p.Unfinished = 0
	}
	if p.Rows = b.End(); len(b.Source()) > 0 {
		p.Source, p.SourceRows = append([]byte(nil), b.Source()...), b.End()
	}
}

// Join returns what two copies of a location know together.
func (s Status) Join(other Status) Status {
	if other.Rows > s.Rows {
		s.Progress = other.Progress
	}
	if other.State > s.State {
		s.State, s.Final = other.State, other.Final
	}
	return s
}

func (l Location) String() string {
	return fmt.Sprintf("%s.%s partition %q of writer %q", l.Namespace, l.Table, l.Partition, l.Internal)
}

// Compare orders by table, partition and writer.
func (l Location) Compare(other Location) int {
	return cmp.Or(cmp.Compare(l.Namespace, other.Namespace), cmp.Compare(l.Table, other.Table), cmp.Compare(l.Partition, other.Partition),
		cmp.Compare(l.Internal, other.Internal), cmp.Compare(l.Generation, other.Generation))
}

// InOrder returns the statuses in the order of their locations.
func InOrder(statuses []Status) []Status {
	return slices.SortedFunc(slices.Values(statuses), func(a, b Status) int { return a.Compare(b.Location) })
}

// Check refuses names that cannot be stored.
func (l Location) Check() error {
	if l.Generation < 0 {
		return fault.Input("a location cannot have the generation %d", l.Generation)
	}
	return cmp.Or(CheckName("namespace", l.Namespace), CheckName("table name", l.Table), CheckName("partition", l.Partition),
		CheckName("internal partition", l.Internal))
}

// CheckName refuses a name that Escape cannot make a folder of.
func CheckName(kind, name string) error {
	if name == "" || len(name) > MostNameBytes || !utf8.ValidString(name) {
		return fault.Input("the %s %.80q must be text of 1 to %d bytes", kind, name, MostNameBytes)
	}
	return nil
}

// Escape makes any text one harmless element of a path.
func Escape(name string) string {
	return strings.NewReplacer("+", "%20", ".", "%2E", "~", "%7E").Replace(url.QueryEscape(name))
}

func (l Location) path() string {
	return filepath.Join(Escape(l.Namespace), Escape(l.Table), Escape(l.Partition), Escape(l.Internal)+"."+strconv.Itoa(l.Generation))
}

// locationAt is the reverse of path.
func locationAt(path string) (l Location, ok bool) {
	rest, generation, _ := strings.Cut(path, ".")
	l.Generation, _ = strconv.Atoi(generation)
	for _, field := range []*string{&l.Namespace, &l.Table, &l.Partition, &l.Internal} {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		*field, _ = url.PathUnescape(name)
	}
	return l, l.path() == path
}
