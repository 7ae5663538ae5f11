// Serves made-up requests under pprof's labels, and writes a CPU profile to the named file.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"runtime/pprof"
	"sort"
)

func serve(route string) {
	rows := make([]int, 3000)
	for row := range rows {
		rows[row] = row * 7919 % 3001
	}
	if route == "/search" {
		sort.Ints(rows)
	}
	text, _ := json.Marshal(rows)
	if err := json.Unmarshal(text, &rows); err != nil {
		log.Fatal(err)
	}
}

func main() {
	file, err := os.Create(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	if err := pprof.StartCPUProfile(file); err != nil {
		log.Fatal(err)
	}
	defer pprof.StopCPUProfile()
	for request := 0; request < 3000; request++ {
		route, tenant := []string{"/cart", "/search"}[request%2], []string{"a", "b", "c"}[request%3]
		labels := pprof.Labels("route", route, "tenant", tenant)
		pprof.Do(context.Background(), labels, func(context.Context) { serve(route) })
	}
}
