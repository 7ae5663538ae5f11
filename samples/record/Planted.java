/** Spends its time in {@code planted}. It then prints its arguments, and ends as the first says. */
public class Planted {
    static volatile Object kept;

    static void planted(long milliseconds) throws InterruptedException {
        long sum = 0;
        for (long end = System.currentTimeMillis() + milliseconds; System.currentTimeMillis() < end; ) {
            for (int round = 1; round < 100_000; round++) sum += sum % round + 1;
            kept = new long[100_000 + (int) (sum & 1)];
        }
        Thread.sleep(50);
    }

    public static void main(String[] words) throws InterruptedException {
        planted(700);
        for (String word : words) System.out.println("[" + word + "]");
        String ending = words.length > 0 ? words[0] : "0";
        while (ending.equals("forever")) planted(200);
        System.exit(Integer.parseInt(ending));
    }
}
