"""The places where play goes on, each with its own cast and fight. Whoever is in no other scene is in the main one."""

import re
from collections.abc import Container, Iterable

from msgspec.structs import replace

from pbp.names import fold
from pbp.play.scene_parts import Fight, Setting, Waiting
from pbp.play.state import CAST, MAIN_SCENE, OPEN_SCENES, SCENE_NAMES, Change, State, Values, is_scene
from pbp.play.waits import Waits
from pbp.rules.shared import SHARED, TRACKER_SIZES, TRACKERS

_MAIN_NAME = "Main"
_FIGHT = "fight"
_SEEN = "seen/"


def is_of_fight(change: Change) -> bool:
    return change.key == _FIGHT and is_scene(change.thing)


def is_tracker(shared_key: str) -> bool:
    """Tell whether one of the game's shared values is a tracker, or the size of one."""
    return shared_key.partition(".")[0] in (TRACKERS, TRACKER_SIZES)


def suffix_of(scene_name: str) -> str:
    """Give what the names of a scene's own trackers end in."""
    return f" ({scene_name})"


def is_tracker_of(scene_name: str, shared_key: str) -> bool:
    return is_tracker(shared_key) and shared_key.endswith(suffix_of(scene_name))


class Scene:
    def __init__(self, state: State, waits: Waits, thing: str) -> None:
        self._state = state
        self._waits = waits
        self.id = thing

    @property
    def setting(self) -> Setting | None:
        """None for a scene that is closed."""
        setting = self._state.get(OPEN_SCENES, self.id)
        if isinstance(setting, Setting):
            return setting
        return Setting(_MAIN_NAME) if self.is_main else None

    def set_setting(self, setting: Setting | None) -> None:
        self._state.set(OPEN_SCENES, self.id, None if setting == Setting(_MAIN_NAME) else setting)

    @property
    def is_open(self) -> bool:
        return self.setting is not None

    @property
    def is_main(self) -> bool:
        return self.id == MAIN_SCENE

    @property
    def name(self) -> str:
        setting = self.setting
        return setting.name if setting else ""

    @property
    def thread(self) -> str:
        setting = self.setting
        return setting.thread if setting else ""

    def tracker_name(self, name: str) -> str:
        """Give the full name of one of this scene's trackers. The main scene's are the whole game's."""
        return name if self.is_main else name + suffix_of(self.name)

    def short_name(self, tracker: str) -> str:
        return tracker if self.is_main else tracker.removesuffix(suffix_of(self.name))

    def owns(self, shared_key: str) -> bool:
        """Tell whether one of the game's shared values is a tracker of this scene alone, or the size of one."""
        return not self.is_main and is_tracker_of(self.name, shared_key)

    @property
    def last_fight(self) -> Fight | None:
        """The fight under way, or one that is over by itself and not yet cleared away."""
        fight = self._state.get(self.id, _FIGHT)
        return fight if isinstance(fight, Fight) else None

    @property
    def fight(self) -> Fight | None:
        """The fight under way."""
        fight = self.last_fight
        return fight if fight and not fight.over else None

    @property
    def round(self) -> int:
        fight = self.fight
        return fight.round if fight else 0

    @property
    def fighters(self) -> list[str]:
        fight = self.fight
        return fight.fighters if fight else []

    def is_up(self, character: str) -> bool:
        fight = self.fight
        return fight is not None and character in fight.up and not self._waits.holding_up(character)

    def set_fight(self, fight: Fight | None) -> None:
        self._state.set(self.id, _FIGHT, fight)

    @property
    def last_seen(self) -> dict[str, str]:
        """The NPCs of the last fight to end here, each with the name that the players saw."""
        values = self._state.values(self.id)
        return {key.removeprefix(_SEEN): str(name) for key, name in values.items() if key.startswith(_SEEN)}

    def set_last_seen(self, names: dict[str, str]) -> None:
        for character in self.last_seen | names:
            self._state.set(self.id, _SEEN + character, names.get(character))

    def waiting(self) -> list[Waiting]:
        """List the open choices of this scene, the oldest first."""
        return [waiting for waiting in self._waits.choices() if _scene_of(self._state, waiting) == self.id]

    def suspended_turns(self) -> list[str]:
        """List those whose turn's action has more to do after an answer."""
        return list(dict.fromkeys(waiting.held_turn for waiting in self.waiting() if waiting.asking))


def _scene_of(state: State, waiting: Waiting) -> str:
    """A choice belongs where it holds a turn, or else where its asker or its chooser has been put."""
    cast = state.values(CAST)
    if waiting.held_turn:
        return str(cast.get(waiting.held_turn, MAIN_SCENE))
    return str(cast.get(waiting.choice.asker) or cast.get(waiting.choice.chooser, MAIN_SCENE))


class Scenes:
    def __init__(self, state: State, waits: Waits) -> None:
        self._state = state
        self._waits = waits
        self.main = self.get(MAIN_SCENE)
        self.current = self.main
        """The one that is being played in just now."""
        self.visited: set[str] = set()
        """The ids of those that have been played in since plans were last looked at."""
        self._owners: dict[str, str] = {}
        self._owners_under: Values = {}

    def get(self, scene: str) -> Scene:
        return Scene(self._state, self._waits, scene)

    def called(self, name: str) -> Scene:
        """Give the scene of this very name, open or not. One that is opened again carries on its old history."""
        key = fold(name)
        return self.get(str(self._state.get(SCENE_NAMES, key) or f"scene/{key}"))

    def rename(self, scene: Scene, name: str, entry: int) -> None:
        """It keeps its id, and so its history. From this entry on, its old name is free for a new scene."""
        assert scene.setting
        old = fold(scene.name)
        self._state.set(SCENE_NAMES, old, f"scene/{old}/{entry}")
        self._state.set(SCENE_NAMES, fold(name), scene.id)
        scene.set_setting(replace(scene.setting, name=name))

    def within(self, scene: Scene) -> "_Visit":
        return _Visit(self, scene)

    @property
    def are_several(self) -> bool:
        opened = self._state.values(OPEN_SCENES)
        return len(opened) > 1 or (len(opened) == 1 and MAIN_SCENE not in opened)

    def all(self) -> list[Scene]:
        """List the open scenes: the main one, and then the others by name."""
        others = sorted(scene for scene in self._state.values(OPEN_SCENES) if scene != MAIN_SCENE)
        return [self.main, *map(self.get, others)]

    def owner_of(self, shared_key: str) -> Scene | None:
        """Give the scene whose own tracker this is, if it is not the whole game's."""
        if not shared_key.endswith(")"):
            return None
        # A scene's name may have brackets of its own.
        scenes = [self.called(shared_key[bracket.end() :]) for bracket in re.finditer(r" \(", shared_key)]
        return next((scene for scene in scenes if scene.is_open and scene.owns(shared_key)), None)

    def shared_keys(self, scene: Scene) -> list[str]:
        """List the keys of the game's shared values, without those of other scenes' trackers."""
        settings = self._state.values(OPEN_SCENES)
        # Values are replaced and never altered, so whose a key is stays the same for as long as these do.
        if settings is not self._owners_under:
            self._owners_under, self._owners = settings, {}
        shared = self._state.values(SHARED)
        for key in shared.keys() - self._owners.keys():
            self._owners[key] = (self.owner_of(key) or self.main).id
        return [key for key in shared if self._owners[key] in (MAIN_SCENE, scene.id)]

    def among(self, scenes: Container[str], characters: Iterable[str]) -> list[str]:
        """List those of these characters who are in any of the scenes of these ids."""
        cast = self._state.values(CAST)
        return [character for character in characters if cast.get(character, MAIN_SCENE) in scenes]

    def with_fights(self) -> list[Scene]:
        return [scene for scene in self.all() if scene.fight]

    def in_thread(self, thread: str) -> list[Scene]:
        settings = self._state.values(OPEN_SCENES).items() if thread else ()
        return [self.get(scene) for scene, one in settings if isinstance(one, Setting) and one.thread == thread]

    def of(self, character: str) -> Scene:
        scene = self._state.get(CAST, character)
        return self.get(scene) if isinstance(scene, str) else self.main

    def of_choice(self, waiting: Waiting) -> Scene:
        return self.get(_scene_of(self._state, waiting))

    def put(self, character: str, scene: Scene) -> None:
        self._state.set(CAST, character, None if scene.is_main else scene.id)

    def put_in(self, scene: Scene) -> list[str]:
        """List those who have been put into a scene. Nobody needs to be for the main one."""
        return sorted(character for character, where in self._state.values(CAST).items() if where == scene.id)

    def is_fighting(self, character: str) -> bool:
        return character in self.of(character).fighters

    def is_up(self, character: str) -> bool:
        return self.of(character).is_up(character)


class _Visit:
    """Playing in a scene for a while. A request does so several times, and a generator would cost thrice as much."""

    def __init__(self, scenes: Scenes, scene: Scene) -> None:
        self._scenes = scenes
        self._scene = scene

    def __enter__(self) -> None:
        self._outer = self._scenes.current
        self._scenes.current = self._scene
        self._scenes.visited.add(self._scene.id)

    def __exit__(self, *_: object) -> None:
        self._scenes.current = self._outer
