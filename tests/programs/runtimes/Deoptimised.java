/** While leaf runs, the compiled code of its callers is thrown away, since B now overrides f. */
public class Deoptimised {
    static class A {
        int f() {
            return 1;
        }
    }

    static class B extends A {
        int f() {
            return 2;
        }
    }

    static A a = new A();
    static volatile long sink;

    static void leaf(boolean last) throws Exception {
        if (!last) return;
        Class.forName("Deoptimised$B").getDeclaredConstructor().newInstance();
        for (long end = System.nanoTime() + 400_000_000L; System.nanoTime() < end; ) sink++;
    }

    static int middle(boolean last) throws Exception {
        leaf(last);
        return a.f();
    }

    static int outer(boolean last) throws Exception {
        return middle(last) + 1;
    }

    public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < 30000; i++) outer(false);
        outer(true);
    }
}
