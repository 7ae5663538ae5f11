// Spends its time, its memory and its waits in planted.
package planted

import (
	"testing"
	"time"
)

var kept []byte

//go:noinline
func planted() {
	kept = make([]byte, 1<<24)
	for round := 0; round < 400_000_000; round++ {
		kept[0] += byte(round)
	}
	<-time.After(50 * time.Millisecond)
}

func TestPlanted(*testing.T) {
	planted()
}
