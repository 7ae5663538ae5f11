"""Two methods of one name, and a recursion."""


class Stone:
    def run(self) -> int:
        flour = 0
        for n in range(3_000_000):
            flour += n * n
        return flour


class Sieve:
    def run(self) -> int:
        return sum(range(3_000_000))


def turn(depth: int) -> int:
    return Sieve().run() if depth == 0 else turn(depth - 1)


def main() -> None:
    Stone().run()
    turn(3)


main()
