class Pager:
    """Collects what should wake somebody. Cron's wrapper forwards it to the on-call rota."""

    def __init__(self) -> None:
        self.pages: list[str] = []

    def page(self, subject: str, problem: str) -> None:
        self.pages.append(f"{subject}: {problem}")
