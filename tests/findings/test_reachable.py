from boundtui.findings.reachable import reachable


def test_each_name_comes_once_and_the_nearest_first_even_in_a_cycle():
    leads_to = {"ci": ["test", "lint"], "test": ["build", "ci"], "lint": ["build"], "build": [], "docs": ["build"]}

    assert reachable(["ci", "ci"], leads_to.get) == ["ci", "test", "lint", "build"]
