"""The tables that the benchmarks print."""


def print_table(headings: list[str], rows: list[list[object]]) -> None:
    for row in [headings, ["---"] * len(headings), *rows]:
        print(f"| {' | '.join(map(str, row))} |")
    print()
