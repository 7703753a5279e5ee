from tests.faults import harness, targets


def test_an_embedded_server_loses_nothing():
    with targets.embedded() as home:
        assert harness.run(home, seed=3, faults=3)["acknowledged"]


def test_the_arrangement_at_scale_loses_nothing(servers_installed):
    with targets.at_scale() as home:
        assert harness.run(home, seed=3, faults=6)["acknowledged"]
