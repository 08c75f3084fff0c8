"""A user's file as text."""

from pathlib import Path

from ogi.errors import OgiError


def read_text(path: Path, most_bytes: int, encoding: str = "utf-8", advice: str = "save it as UTF-8") -> str:
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
        if len(content) > most_bytes:
            raise OgiError(f"{path} is over the limit of {most_bytes // 2**20} MB")
        return content.decode(encoding).removeprefix("\ufeff")
    except OSError as error:
        raise OgiError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise OgiError(f"{path} is not {encoding.upper()} text; {advice}") from None
    except LookupError:
        raise OgiError(f"there is no encoding named '{encoding}'") from None
