"""Changing the rules of a game in play, as the screen does."""

from pbp.game import Game, RuleChange, version_of


def change_of(game, *replacements, renames=None):
    with Game.open(game.folder) as opened:
        file = opened.rules.files[0]
    text = file.text
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    return RuleChange(game.folder, file.path, text, version_of(file.path), renames=renames)


def do(game, words, dice=None):
    with Game.open(game.folder) as opened:
        report = opened.command(words, dice=dice)
        assert not opened.check().faults
    return report.results[0][0].account


def files(game):
    return {path: path.read_bytes() for path in game.folder.rglob("*.toml")}


def rename(game, *replacements, renames=None):
    """Save a change, with the first new name that is offered for each old one."""
    change = change_of(game, *replacements, renames=renames)
    change.save({one.id: next(iter(one.successors)) for one in change.review().breakages if one.is_gone})
