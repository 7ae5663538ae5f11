package org.mill;

import java.util.concurrent.locks.LockSupport;

/** A program with a known hot line, overloads, a lambda, garbage and a contended monitor. */
public class Stone {
    static final Object GATE = new Object();
    static volatile Object kept;
    static long flour;

    Stone() {
        for (int n = 0; n < 60_000_000; n++) flour += flour % 7 + n;
    }

    static void grind(int rounds) {
        for (long n = 0; n < rounds; n++) flour += flour % 1013 + n;
    }

    static void grind(String name) {
        for (long n = 0; n < 40_000_000; n++) flour += flour % 31 + name.length();
    }

    static void litter() {
        for (int n = 0; n < 20_000; n++) kept = new long[2_000];
    }

    static void hold() {
        synchronized (GATE) {
            LockSupport.parkNanos(200_000_000);
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        Thread porter = new Thread(() -> { hold(); grind("rye"); }, "porter");
        porter.start();
        Thread.sleep(50);
        hold();
        new Stone();
        grind(150_000_000);
        litter();
        porter.join();
    }
}
