// Spends its time in main, a, b, c and leaf: five frames of generated code.
public class Chain {
	static volatile long sink;

	static void leaf() {
		long x = sink;
		for (int i = 0; i < 20000; i++)
			x = x * 6364136223846793005L + 1;
		sink = x;
	}

	static void c() { leaf(); sink++; }
	static void b() { c(); sink++; }
	static void a() { b(); sink++; }

	public static void main(String[] arguments) {
		for (int i = 0; i < 40000; i++)
			a();
	}
}
