package server

import (
	"maps"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"deephavengo/engine/exec"
	"deephavengo/engine/table"
	"deephavengo/server/wire"
)

// Console runs a client's script, and publishes the tables that it leaves. It returns the text of the script's error.
type Console func(ctx *exec.Context, code string) (failure string, err error)

func (c *Call) consoleTypes(*wire.Nothing) (*wire.Names, error) {
	if c.server.config.Console == nil {
		return &wire.Names{}, nil
	}
	return &wire.Names{Names: []string{"python"}}, nil
}

// startConsole succeeds even with the console off: the C++ client starts one whenever it connects.
func (c *Call) startConsole(request *wire.OneTicket) (*wire.OneTicket, error) {
	return &wire.OneTicket{Ticket: request.Ticket}, nil
}

func (c *Call) runScript(script *wire.Script) (*wire.ScriptResult, error) {
	run := c.server.config.Console
	if run == nil {
		return nil, status.Error(codes.PermissionDenied, "this server runs no scripts; its owner can turn the console on")
	}
	start := time.Now()
	before, _ := c.server.scope.named()
	failure, err := run(c.Ctx, script.Code)
	after, _ := c.server.scope.named()
	return &wire.ScriptResult{Error: failure, Changes: changesOf(before, after), Start: start.UnixNano(), End: time.Now().UnixNano()}, err
}

func (c *Call) bindVariable(binding *wire.Binding) (*wire.Nothing, error) {
	return c.rename(&wire.TwoTickets{First: binding.Table, Second: &wire.Ticket{Name: []byte(namePrefix + binding.Name)}})
}

// listFields sends the names, even if there are none, and then each change.
func (c *Call) listFields() error {
	var known map[string]*table.Table
	for {
		tables, changed := c.server.scope.named()
		if known == nil || !maps.Equal(known, tables) {
			if err := c.SendMsg(changesOf(known, tables)); err != nil {
				return err
			}
		}
		known = tables
		select {
		case <-changed:
		case <-c.login.ended:
			return errNoLogin
		case <-c.Context().Done():
			return nil
		}
	}
}

func changesOf(before, after map[string]*table.Table) *wire.Variables {
	variable := func(name string) *wire.Variable {
		ticket := &wire.TypedTicket{Ticket: &wire.Ticket{Name: []byte(namePrefix + name)}, Type: "Table"}
		return &wire.Variable{Ticket: ticket, Name: name, ApplicationId: "scope"}
	}
	changes := &wire.Variables{}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if before[name] == nil {
			changes.Created = append(changes.Created, variable(name))
		} else if before[name] != after[name] {
			changes.Updated = append(changes.Updated, variable(name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if after[name] == nil {
			changes.Removed = append(changes.Removed, variable(name))
		}
	}
	return changes
}
