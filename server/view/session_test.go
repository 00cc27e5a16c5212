package view

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"deephavengo/engine/enginetest"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/ops/filter"
	"deephavengo/engine/ops/ordering"
	"deephavengo/engine/preview"
	"deephavengo/engine/table"
	"deephavengo/server/feed"
)

// answer has the fields of any message.
type answer struct {
	frame
	Text, Error string
}

type client struct {
	*enginetest.World
	Session
	answers chan answer
	id      int64
}

func connect(w *enginetest.World, t *table.Table) *client {
	c := &client{World: w, answers: make(chan answer, 1000)}
	c.Session = Open(w.Env.Graph, feed.NewHub(1, 0), t, func(message []byte) error {
		if strings.HasPrefix(string(message), `{"type":"schema"`) {
			return nil
		}
		var a answer
		err := json.Unmarshal(message, &a)
		c.answers <- a
		return err
	})
	w.T.Cleanup(c.Close)
	return c
}

func (c *client) post(r request) {
	message, err := json.Marshal(r)
	c.Must(err)
	c.Receive(message)
}

func (c *client) next() answer {
	c.T.Helper()
	select {
	case a := <-c.answers:
		return a
	case <-time.After(time.Minute):
		c.T.Fatal("no answer")
		return answer{}
	}
}

func (c *client) ask(r request) answer {
	c.id++
	if r.ID = c.id; r.Type == "" {
		r.Type = "view"
	}
	for c.post(r); ; {
		if a := c.next(); a.ID == r.ID {
			return a
		}
	}
}

func rows(w *enginetest.World, n int, formulas ...string) *table.Table {
	return w.Apply(derive.Update{Formulas: formulas}, w.Keep(table.Flat(n, nil, nil, table.Describe("rows")), nil))
}

func expect(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestFramesShowTheSortedAndFilteredRows(t *testing.T) {
	enginetest.Run(t, 12, func(w *enginetest.World) {
		source := w.AnySource()
		sorted := w.Apply(ordering.Sort{By: []string{"Sym", "Id"}, Descending: []bool{true, false}}, source)
		results := []*table.Table{source, sorted, w.Apply(filter.Where{Filters: bind.Filters("X > 0")}, sorted)}
		sorts := []sortKey{{"Sym", true}, {"Id", false}}
		queries := []query{{}, {Sorts: sorts}, {Sorts: sorts, Filters: map[string]string{"X": ">0"}}}
		c := connect(w, source)
		for range 10 {
			i := w.Rand.IntN(len(queries))
			r := request{Query: queries[i], First: w.Rand.Int64N(5), Count: 7, FromEnd: w.Rand.IntN(2) == 0, Columns: []string{"Id", "Sym", "X"}}
			got := c.ask(r)
			size, all, err := preview.Ends(w.Ctx, results[i], r.Columns, 1<<20, 0)
			w.Must(err)
			lo, hi := min(int(r.First), size), min(int(r.First+r.Count), size)
			if r.FromEnd {
				lo, hi = size-hi, size-lo
			}
			if got.Error != "" || got.Size != size || got.Total != source.Size() || hi > lo && got.First != int64(lo) {
				w.T.Fatalf("%+v gave %+v", r, got)
			}
			for _, column := range all {
				if values := got.Columns[column.Name].Values; !slices.Equal(values, column.Cells[lo:hi]) {
					w.T.Fatalf("%s is %v, not %v", column.Name, values, column.Cells[lo:hi])
				}
			}
			w.Step(1)
		}
	})
}

func TestTicksWaitUntilTheGridIsReady(t *testing.T) {
	w := enginetest.NewWorld(t, 0)
	source := w.Source(enginetest.AppendOnly)
	c := connect(w, source)
	first := c.ask(request{Count: 5, Until: 1})
	for source.Size() < first.Size+20 {
		w.Step(1)
	}
	c.post(request{Type: "copy", ID: 7})
	expect(t, c.next().Type, "copied")
	c.post(request{Type: "more", Until: 2})
	if second := c.next(); second.Number != 2 || second.Size != source.Size() {
		t.Errorf("the second frame is %+v, with %d rows in the table", second, source.Size())
	}
}

func TestValuesAreExactAndFormatsApply(t *testing.T) {
	w := enginetest.NewWorld(t, 0)
	c := connect(w, rows(w, 2,
		"L = 9007199254740993L + i", "S = new String[]{``, null}[i]", "T = '2024-03-15T13:30:00.000000001Z'", "X = 1234.5", "D = '2024-03-15'",
		"X"+numberSuffix+" = new String[]{`$#,##0.00`, `'`}[i]", "T"+dateSuffix+" = `HH:mm`", "D"+dateSuffix+" = new String[]{`d MMM`, `HH`}[i]",
		"X"+styleSuffix+" = i == 0 ? bgfg(RED, BLUE) : 0L", wholeRow+styleSuffix+" = fg(BLACK)", "Long = `é`.repeat(2000)",
	))
	got := c.ask(request{Query: query{Zone: "America/New_York"}, Count: 9, Columns: []string{"L", "S", "T", "X", "D", "Long"}})
	expect(t, got.Columns["L"].Values, "[9007199254740993 9007199254740994]")
	expect(t, got.Columns["S"].Values, "[ <nil>]")
	expect(t, got.Columns["T"].Values[0], "2024-03-15 09:30:00.000000001")
	expect(t, got.Columns["T"].Formatted, "[09:30 09:30]")
	expect(t, got.Columns["D"].Formatted, "[15 Mar <nil>]")
	expect(t, got.Columns["X"].Formatted, "[$1,234.50 <nil>]")
	expect(t, got.Columns["X"].Colours, "[[#ff0000 #0000ff] [ ]]")
	expect(t, got.Colours, "[[ #000000] [ #000000]]")
	expect(t, got.Columns["Long"].Values[0], strings.Repeat("é", mostCellBytes/2)+"…")
	expect(t, c.ask(request{Type: "copy", Count: 1, Columns: []string{"Long"}}).Text, strings.Repeat("é", 2000))
}

func TestCopiesAreSeparatedByTabs(t *testing.T) {
	w := enginetest.NewWorld(t, 0)
	c := connect(w, rows(w, 3, "N = i == 1 ? null : i", `S = "a\tb"`))
	c.ask(request{Query: query{Sorts: []sortKey{{"N", true}}}})
	got := c.ask(request{Type: "copy", First: 1, Count: 99, Columns: []string{"N", "S"}, Header: true})
	expect(t, got.Text, "N\tS\n0\t\"a\tb\"\n\t\"a\tb\"")
	expect(t, c.ask(request{Type: "copy", Count: 1, Columns: []string{"S"}}).Text, "a\tb")

	c = connect(w, w.Keep(table.Flat(mostCopiedCells+1, nil, nil, table.Describe("rows")), nil))
	c.ask(request{})
	expect(t, c.ask(request{Type: "copy", Count: 1 << 40}).Error, "at most a million cells can be copied; write_csv takes any size")
}

func TestALongVectorIsShownShortAndCopiedWhole(t *testing.T) {
	w := enginetest.NewWorld(t, 0)
	c := connect(w, rows(w, 1, "V = vec(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)"))
	expect(t, c.ask(request{Count: 1, Columns: []string{"V"}}).Columns["V"].Values[0], "[0,1,2,3,4,5,6,7,8,9, ... 2 more]")
	expect(t, c.ask(request{Type: "copy", Count: 1, Columns: []string{"V"}}).Text, "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]")
}

func TestNodesOpenSortAndMatch(t *testing.T) {
	w := enginetest.NewWorld(t, 0)
	nodes := rows(w, 7, "Id = i", nodeColumn+" = k", parentColumn+" = i == 0 ? null : (long)((i - 1) / 2)")
	c := connect(w, w.Apply(outlined(nil), nodes))
	for _, step := range []struct {
		query query
		want  string
	}{
		{query{}, "0/1/2"},
		{query{OpenDepth: 1}, "0/1/2 1/2/2 2/2/2"},
		{query{OpenDepth: 1, Toggled: []string{"2"}}, "0/1/2 1/2/2 2/2/2 5/3/0 6/3/0"},
		{query{OpenDepth: 1, Toggled: []string{"2", "0"}}, "0/1/2"},
		{query{OpenDepth: 9, Toggled: []string{"2"}, Sorts: []sortKey{{"Id", true}}}, "0/1/2 2/2/2 1/2/2 4/3/0 3/3/0"},
		{query{OpenDepth: 1<<31 - 1, Filters: map[string]string{"Id": "4 || 2"}}, "0/1/2 1/2/1 4/3/0 2/2/0"},
	} {
		got := c.ask(request{Query: step.query, Count: 9, Columns: []string{"Id"}})
		var shown []string
		for i, id := range got.Columns["Id"].Values {
			shown = append(shown, fmt.Sprint(id, "/", got.Depths[i], "/", got.Children[i]))
		}
		expect(t, strings.Join(shown, " ")+got.Error, step.want)
	}
}

func TestAFailedTableShowsItsError(t *testing.T) {
	w := enginetest.NewWorld(t, 0)
	source := w.Source(enginetest.AppendOnly)
	failing := w.Apply(derive.Update{Formulas: []string{"N = Integer.parseInt(ii < " + strconv.Itoa(source.Size()) + " ? `` + ii : `oops`)"}}, source)
	c := connect(w, failing)
	c.ask(request{Count: 5, Until: 9})
	for failing.Node().Err() == nil {
		w.Step(1)
	}
	for _, got := range []answer{c.next(), connect(w, failing).ask(request{})} {
		if !strings.Contains(got.Error, "oops") {
			t.Errorf("got %+v", got)
		}
	}
}

func TestAWrongRequestGetsAnErrorAndTheSessionGoesOn(t *testing.T) {
	w := enginetest.NewWorld(t, 0)
	c := connect(w, rows(w, 3, "X = i"))
	for _, message := range []string{
		`[`, `{"type":"run"}`, `{"type":"view","first":-1}`, `{"type":"view","count":1001}`, `{"type":"view","columns":["Y"]}`,
		`{"type":"view","first":9223372036854775807,"count":1}`, `{"type":"view","query":{"sorts":[{"column":"X + 1"}]}}`,
		`{"type":"view","query":{"search":"` + strings.Repeat("x", mostMessageBytes) + `"}}`,
	} {
		if c.Receive([]byte(message)); c.next().Error == "" {
			t.Errorf("%.80s was accepted", message)
		}
		expect(t, c.ask(request{Count: 9}).Keys, "[0 1 2]")
	}
}
