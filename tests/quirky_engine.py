"""A UHP engine for tests that knows the rules, but has the habits that its arguments name."""

import sys

from hive_core import Board


def quirky(*quirks):
    return [sys.executable, __file__, *map(str, quirks)]


def main(quirks):
    sys.stdout.reconfigure(encoding="utf-8")
    print(f"id {quirks.get('id', 'quirky')}\nMosquito;Ladybug;Pillbug\nok", flush=True)
    for line in sys.stdin:
        name, _, arguments = line.strip().partition(" ")
        if "log" in quirks:
            with open(quirks["log"], "a") as log:
                log.write(line)
        claim_at = int(quirks.get("claim-at", 9999))
        if name == "newgame":
            board = Board(arguments, repetition=False)
            print(board.game_string())
        elif name == "play":
            board.push(arguments)
            state = "Draw" if board.ply >= claim_at else "InProgress"
            print(board.game_string().replace("InProgress", state))
        elif name == "bestmove":
            if "crash" in quirks or ("stuck" in quirks and board.ply >= claim_at):
                sys.exit("I can't move")
            if "fragile" in quirks and "." in arguments:
                sys.exit("that isn't a whole number")
            move = board.uhp(board.legal_moves()[0])
            if scores := quirks.get("scores"):  # Its score as White, and its score as Black.
                print(f"{move};1;0.00\nthinking; hard; now")
                print(f"{move};2;{scores.split('|')[board.ply % 2]};{move};nonsense")
            print(move)
        elif name == "extensions" and "extensions" in quirks:
            print(quirks["extensions"])
        elif name == "options" and "options" in quirks:
            print(arguments or quirks["options"].replace("|", "\n"))
        elif name == "exit" or "touchy" in quirks:
            return
        elif "terse" in quirks:
            continue
        else:
            print("err unknown command")
        print("ok", flush=True)


if __name__ == "__main__":
    main(dict(argument.partition("=")[::2] for argument in sys.argv[1:]))
