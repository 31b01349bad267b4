"""One game between two players: its settings, its adjudication, and live play."""
