import java.util.ArrayList;
import java.util.List;

/**
 * Usage: java Busy ROUNDS. Gives each kind of event its own method: compute uses the CPU, nap
 * sleeps, keep allocates what stays alive, and churn allocates garbage. Each is called once a round.
 */
public class Busy {
    static final List<byte[]> kept = new ArrayList<>();
    static volatile Object garbage;
    static long sink;

    static void compute() {
        for (int i = 0; i < 10_000_000; i++) sink = sink * 6364136223846793005L + i;
    }

    static void nap() throws InterruptedException {
        Thread.sleep(20);
    }

    static void keep() {
        kept.add(new byte[1 << 20]);
    }

    static void churn() {
        for (int i = 0; i < 4; i++) garbage = new byte[1 << 20];
        garbage = null;
    }

    public static void main(String[] arguments) throws InterruptedException {
        for (int round = Integer.parseInt(arguments[0]); round > 0; round--) {
            compute();
            nap();
            keep();
            churn();
        }
        System.gc();
    }
}
