// Benchmarks for `go test -bench`. EXTRA in the environment makes price do that many percent more.
package shop

import (
	"os"
	"strconv"
	"testing"
)

var sink uint64

//go:noinline
func price(x uint64, steps int) uint64 {
	for i := 0; i < steps; i++ {
		x ^= x << 13
		x ^= x >> 7
	}
	return x
}

//go:noinline
func pack(x uint64, steps int) uint64 {
	for i := 0; i < steps; i++ {
		x = x*1099511628211 ^ uint64(i)
	}
	return x
}

func BenchmarkOrder(b *testing.B) {
	extra, _ := strconv.Atoi(os.Getenv("EXTRA"))
	for i := 0; i < b.N; i++ {
		sink = pack(price(sink|1, 20*(100+extra)), 200)
	}
}

func BenchmarkShip(b *testing.B) {
	for _, size := range []int{100, 1000} {
		b.Run("size="+strconv.Itoa(size), func(b *testing.B) {
			for i := 0; i < b.N; i++ {
				sink = pack(sink, size)
			}
		})
	}
}
