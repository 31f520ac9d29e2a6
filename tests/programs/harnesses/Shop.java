package shop;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.CompilerControl;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Benchmarks for JMH. EXTRA in the environment makes price do that many percent more. */
@State(Scope.Thread)
public class Shop {
    private final int extra = Integer.parseInt(System.getenv().getOrDefault("EXTRA", "0"));
    private long seed = 1;

    @State(Scope.Thread)
    public static class Parcel {
        @Param({"100", "1000"})
        public int size;
    }

    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    private static long price(long x, int steps) {
        for (int i = 0; i < steps; i++) {
            x ^= x << 13;
            x ^= x >>> 7;
        }
        return x;
    }

    private static long pack(long x, int steps) {
        for (int i = 0; i < steps; i++) {
            x = x * 1099511628211L ^ i;
        }
        return x;
    }

    @Benchmark
    public long order() {
        return pack(price(seed, 20 * (100 + extra)), 200);
    }

    @Benchmark
    public long ship(Parcel parcel) {
        return pack(seed, parcel.size);
    }
}
