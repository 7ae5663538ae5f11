// Waits, contends and allocates, and writes Go's profiles of that: ferry SUFFIX MILLISECONDS
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
	"strconv"
	"sync"
	"time"
)

var (
	deck   sync.Mutex
	parcel []byte
)

func waitForTide(length time.Duration) {
	<-time.After(length)
}

func holdDeck(length time.Duration, taken chan<- bool) {
	deck.Lock()
	taken <- true
	time.Sleep(length)
	deck.Unlock()
}

func packLetters() {
	for i := 0; i < 2_000_000; i++ {
		parcel = make([]byte, 32)
	}
}

func packCrates(count int) {
	for i := 0; i < count; i++ {
		parcel = make([]byte, 4096)
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func main() {
	milliseconds, err := strconv.Atoi(os.Args[2])
	check(err)
	length := time.Duration(milliseconds) * time.Millisecond
	runtime.SetBlockProfileRate(1)
	runtime.SetMutexProfileFraction(1)

	for i := 0; i < 5; i++ {
		waitForTide(length)
		taken := make(chan bool)
		go holdDeck(10*time.Millisecond+length, taken)
		<-taken
		deck.Lock()
		deck.Unlock()
	}
	packLetters()
	packCrates(2000 * milliseconds)
	runtime.GC()

	for _, kind := range []string{"allocs", "block", "mutex"} {
		file, err := os.Create(kind + "-" + os.Args[1] + ".pb.gz")
		check(err)
		check(pprof.Lookup(kind).WriteTo(file, 0))
		check(file.Close())
	}
}
