package queue_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"deephavengo/queue"
)

// The checker numbers each source's events from 1. The first stage is keyed by source and passes them on to a second,
// in which sources share keys. Each state holds the last number of each source, so a loss, a duplicate or a reordering
// anywhere makes a gap.
const (
	sources   = 16
	producers = 4
	trialName = "QUEUE_TRIAL"
)

type (
	counts   [sources]uint32
	numbered struct{ Source, Number uint32 }
	checkTx  = queue.Tx[uint32, numbered, counts]
)

// trial is one life of a process.
type trial struct {
	Seed         uint64
	Path         string
	InPlace      bool
	Acknowledged counts // by earlier lives
	Puts         int    // for each producer
}

func check(ok bool, format string, args ...any) {
	if !ok {
		fmt.Fprintf(os.Stderr, format+"\n", args...)
		os.Exit(3)
	}
}

func checkingHandler(seed uint64) queue.Handler[uint32, numbered, counts] {
	var running [2][sources]atomic.Bool
	var calls atomic.Uint64
	handle := func(tx *checkTx, e *numbered) error {
		check(e.Number == tx.State[e.Source]+1, "stage %d got %v after %d", tx.Stage, *e, tx.State[e.Source])
		tx.State[e.Source]++
		tx.Emit(e.Source%3, *e)
		switch rand.NewPCG(seed, calls.Add(1)).Uint64() % 256 {
		case 0:
			panic("planned")
		case 1, 2:
			return errPlanned
		case 3, 4, 5:
			runtime.Gosched()
		}
		return nil
	}
	return func(tx *checkTx, events []numbered) error {
		check(!running[tx.Stage][tx.Key].Swap(true), "key %d overlaps", tx.Key)
		defer running[tx.Stage][tx.Key].Store(false)
		if tx.Key%2 == 0 {
			return queue.Each(handle)(tx, events)
		}
		for i := range events {
			if err := handle(tx, &events[i]); err != nil {
				return err
			}
		}
		return nil
	}
}

// run writes a byte to acks for each acknowledged event: its source.
func (t trial) run(acks io.Writer) {
	ctx, random := context.Background(), rand.New(rand.NewPCG(t.Seed, 0))
	q, err := queue.Open(queue.Options[uint32, numbered, counts]{
		Path: t.Path, InPlace: t.InPlace, Stages: 2, SnapshotBytes: 1 << (10 + random.IntN(8)),
		Capacity: 1 << (3 + random.IntN(10)), Batch: 1 + random.IntN(40),
		Retry: queue.Retry{Attempts: 1 << 20, Backoff: time.Microsecond, MaxBackoff: 100 * time.Microsecond},
	})
	check(err == nil, "Open: %v", err)
	var last counts
	for source := range uint32(sources) {
		state, _ := q.State(0, source)
		last[source] = state[source]
	}
	q.Pending(func(stage int, key uint32, _ *numbered) { last[key] += uint32(1 - stage) })
	for source, acknowledged := range t.Acknowledged {
		check(last[source] >= acknowledged, "source %d has %d of %d acknowledged events", source, last[source], acknowledged)
	}
	recovered, _ := json.Marshal(last)
	_, _ = acks.Write(append(recovered, '\n'))
	handler := checkingHandler(t.Seed)
	check(q.Consume(1+random.IntN(4), handler, handler) == nil, "Consume failed")
	var producing sync.WaitGroup
	for producer := range uint32(producers) {
		producing.Go(func() { t.produce(q, producer, &last, acks) })
	}
	producing.Wait()
	for key := range uint32(sources) {
		q.Resume(key)
	}
	check(q.Join(ctx) == nil, "Join failed")
	for source := range uint32(sources) {
		state, _ := q.State(1, source%3)
		check(state[source] == last[source], "source %d ends at %d of %d", source, state[source], last[source])
	}
	check(q.Close() == nil, "Close failed")
}

func (t trial) produce(q *queue.Queue[uint32, numbered, counts], producer uint32, last *counts, acks io.Writer) {
	random := rand.New(rand.NewPCG(t.Seed, uint64(producer)+1))
	for range t.Puts {
		batch := make([]queue.Item[uint32, numbered], 1+random.IntN(2)*random.IntN(30))
		var sent []byte
		for i := range batch {
			source := producer + producers*random.Uint32N(sources/producers)
			last[source]++
			batch[i].Key, batch[i].Event = source, numbered{source, last[source]}
			sent = append(sent, byte(source))
		}
		var err error
		if len(batch) == 1 {
			err = q.Put(context.Background(), batch[0].Key, batch[0].Event)
		} else {
			err = q.PutBatch(context.Background(), batch)
		}
		check(err == nil, "Put: %v", err)
		_, _ = acks.Write(sent)
		if key := random.Uint32N(sources); random.IntN(20) == 0 {
			q.Pause(key)
			q.SetPriority(key, queue.Priority(random.IntN(3)-1)*queue.Priority(t.Seed%2))
			q.Resume(key)
		}
	}
}

func TestMain(m *testing.M) {
	var t trial
	if json.Unmarshal([]byte(os.Getenv(trialName)), &t) != nil {
		os.Exit(m.Run())
	}
	t.run(os.Stdout)
	time.Sleep(time.Minute) // the parent kills it
}

func TestCheckerInMemory(t *testing.T) {
	for seed := range uint64(20) {
		t.Log("seed", seed)
		trial{Seed: seed, InPlace: seed%4 == 0, Puts: 100}.run(io.Discard)
	}
}

// kill runs a trial in a child process and kills it, and returns how far each source is known to be stored.
func kill(t *testing.T, life trial, random *rand.Rand) counts {
	settings, _ := json.Marshal(life)
	var complaints bytes.Buffer
	child := exec.Command(os.Args[0])
	child.Env, child.Stderr = append(os.Environ(), trialName+"="+string(settings)), &complaints
	pipe, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	// One child in five is killed around its recovery, the others some time after a random acknowledgement.
	output := make([]byte, min(random.IntN(5), 1)*(200+random.IntN(600)))
	n, _ := io.ReadFull(pipe, output)
	time.Sleep(time.Duration(random.IntN(2000+6000*(1-min(n, 1)))) * time.Microsecond)
	_ = child.Process.Kill()
	rest, _ := io.ReadAll(pipe)
	if _ = child.Wait(); complaints.Len() > 0 || child.ProcessState.Exited() {
		t.Fatalf("%s: %s", settings, &complaints)
	}
	if recovered, acks, found := bytes.Cut(append(output[:n], rest...), []byte("\n")); found {
		must(t, json.Unmarshal(recovered, &life.Acknowledged))
		for _, source := range acks {
			life.Acknowledged[source]++
		}
	}
	return life.Acknowledged
}

func TestCheckerWith200Kills(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			life := trial{Path: t.TempDir(), InPlace: seed%2 == 1}
			for range 50 {
				life.Seed, life.Puts = random.Uint64(), 40+random.IntN(40)
				life.Acknowledged = kill(t, life, random)
			}
			if life.Acknowledged[0] == 0 {
				t.Fatal("nothing was acknowledged")
			}
			life.run(io.Discard)
		})
	}
}
