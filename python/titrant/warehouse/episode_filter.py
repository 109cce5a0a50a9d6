"""Catches a mistyped episode filter before the source files are read, which can take minutes."""

import duckdb

from titrant.core.errors import TitrantError
from titrant.warehouse.project import read_yaml

BAD_FILTER = "The var episode_filter must be a SQL condition on the columns of `episodes`."


def check_episode_filter(condition: str) -> None:
    described = read_yaml("models/marts/episodes.yml")["models"][0]["columns"]
    columns = [column["name"] for column in described if column["name"] != "split"]
    episodes = f"(select {', '.join(f'null as {name}' for name in columns)}) as episodes"
    try:
        with duckdb.connect() as database:
            statements = database.extract_statements(f"from {episodes} where (\n{condition}\n)")
            if len(statements) > 1:
                raise TitrantError(f"{BAD_FILTER} It has more than one statement.")
            database.sql(statements[0])
    except duckdb.Error as error:
        cause = str(error).splitlines()[0]
        if isinstance(error, duckdb.ParserException):
            raise TitrantError(f"{BAD_FILTER} {cause}") from None
        if "Referenced column" in cause:
            raise TitrantError(f"{BAD_FILTER} {cause} The columns are {', '.join(columns)}.") from None
        # Types and other tables are not known until the build, which reports faults in those.
