"""An author's lab gets its `use=` tried at other settings, with nothing more to write."""

from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.widgets import Choice, Frame, Lab, Panel, Slider, Use


class Odds(Lab):
    controls = (Slider("p", "p", 0, 1, 0.5), Choice("side", "side", {"for": "for", "against": "against"}))
    use = Use("f p", "the odds")

    def frame(self):
        p = self["p"] if self["side"] == "for" else 1 - self["p"]
        self.yours(p / (1 - p), p=self["p"])
        return Frame([Panel("Odds")], [], "")


def test_sliders_are_tried_but_not_menus_or_settings_where_the_lab_fails():
    workspace = Workspace()
    workspace.value("odds←{⍵÷1-⍵} ⋄ against←{(1-⍵)÷⍵}")
    assert Odds(workspace, {"use": "odds"}).show().agrees
    assert "has moved" in Odds(workspace, {"use": "against"}).show().verdict
    assert Odds(workspace, {"use": "against", "side": "against"}).show().agrees
