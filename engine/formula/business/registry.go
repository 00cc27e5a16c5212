package business

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"deephavengo/engine/fault"
)

// registry holds the process's calendars, by their names in upper case.
type registry struct {
	sync.RWMutex
	byName      map[string]*Calendar
	defaultName string
}

var calendars = sync.OnceValue(func() *registry {
	r := &registry{byName: map[string]*Calendar{}, defaultName: "UTC"}
	for _, c := range builtIn() {
		r.byName[c.Name] = c
	}
	return r
})

func (r *registry) find(name string) (*Calendar, error) {
	if c := r.byName[strings.ToUpper(name)]; c != nil {
		return c, nil
	}
	return nil, fmt.Errorf("there is no calendar named %.100q.%s", name, fault.DidYouMean(name, slices.Sorted(maps.Keys(r.byName))))
}

// Named finds a calendar, whatever the case of its name.
func Named(name string) (*Calendar, error) {
	r := calendars()
	r.RLock()
	defer r.RUnlock()
	return r.find(name)
}

// DefaultName names the calendar of the functions that are given none.
func DefaultName() string {
	r := calendars()
	r.RLock()
	defer r.RUnlock()
	return r.defaultName
}

// Names lists the calendars, in order.
func Names() []string {
	r := calendars()
	r.RLock()
	defer r.RUnlock()
	return slices.Sorted(maps.Keys(r.byName))
}

// SetDefault chooses the default calendar.
func SetDefault(name string) error {
	r := calendars()
	r.Lock()
	defer r.Unlock()
	c, err := r.find(name)
	if err == nil {
		r.defaultName = c.Name
	}
	return err
}

// Add registers a calendar under its name.
func Add(c *Calendar) error {
	r := calendars()
	r.Lock()
	defer r.Unlock()
	if known, err := r.find(c.Name); err == nil && known != c {
		return fmt.Errorf("there is already a calendar named %s", c.Name)
	}
	r.byName[strings.ToUpper(c.Name)] = c
	return nil
}

// Remove forgets a calendar, if there is one of that name.
func Remove(name string) {
	r := calendars()
	r.Lock()
	defer r.Unlock()
	delete(r.byName, strings.ToUpper(name))
}
