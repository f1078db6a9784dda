// What a Go runtime asks of its process: threads, signals, a collector, and calls from and to C.
package main

/*
int twice_through_go(int);
int on_new_thread(int);
*/
import "C"

import (
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
)

type node struct {
	next  *node
	value int
}

var kept *node

//export twice
func twice(x C.int) C.int {
	runtime.GC()
	return 2 * x
}

func sumInGoroutines() (total int) {
	var group sync.WaitGroup
	var lock sync.Mutex
	for worker := 0; worker < 16; worker++ {
		group.Add(1)
		go func() {
			defer group.Done()
			for i := 0; i < 20000; i++ {
				made := &node{value: i}
				lock.Lock()
				if i%1000 == 0 {
					made.next, kept = kept, made
				}
				lock.Unlock()
			}
		}()
	}
	group.Wait()
	runtime.GC()
	for at := kept; at != nil; at = at.next {
		total += at.value
	}
	kept = nil
	return
}

func fault() (caught bool) {
	defer func() { caught = recover() != nil }()
	return kept.value == 0
}

func hearSignal() os.Signal {
	heard := make(chan os.Signal, 1)
	signal.Notify(heard, syscall.SIGUSR1)
	defer signal.Stop(heard)
	syscall.Kill(os.Getpid(), syscall.SIGUSR1)
	return <-heard
}

//export run
func run() C.int {
	fmt.Println("arguments:", os.Args[1:], "variable:", os.Getenv("GREETING"), "page:", os.Getpagesize())
	fmt.Println("sum:", sumInGoroutines(), "fault:", fault(), "signal:", hearSignal())
	fmt.Println("callbacks:", C.twice_through_go(4), C.on_new_thread(5))
	return 0
}

// spin leaves a goroutine running, which only a signal can preempt.
//
//export spin
func spin() C.int {
	go func() {
		for {
		}
	}()
	runtime.GC()
	return 0
}

func main() {
	spin()
	run()
}
