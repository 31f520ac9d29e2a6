// Spends its time in main, then outer, then a function without a frame that is called indirectly.
package main

var sink uint64
var step = leaf

func leaf(x uint64) uint64 {
	for i := 0; i < 1000; i++ {
		x = x*6364136223846793005 + 1
	}
	return x
}

//go:noinline
func outer() {
	for i := 0; i < 300000; i++ {
		sink = step(sink)
	}
}

func main() {
	outer()
}
