import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A fixed amount of ordinary work: text, sorting and maps. */
public final class Orders {
    private Orders() {}

    private static String makeOrders(int round) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < 2000; i++) {
            text.append("item-").append((i * 7919 + round) % 500);
            text.append(',').append(i * 31 % 1000).append(';');
        }
        return text.toString();
    }

    private static int total(String text) {
        List<String[]> orders = new ArrayList<>();
        for (String order : text.split(";")) {
            orders.add(order.split(","));
        }
        orders.sort(Comparator.comparingInt(order -> Integer.parseInt(order[1])));
        Map<String, Integer> byName = new HashMap<>();
        for (String[] order : orders) {
            byName.merge(order[0], Integer.parseInt(order[1]), Integer::sum);
        }
        return byName.size();
    }

    public static void main(String[] arguments) {
        int sum = 0;
        for (int round = 0; round < 100; round++) {
            sum += total(makeOrders(round));
        }
        System.out.println(sum);
    }
}
