"""Writes a study's named tables. It loads nothing that only a paper needs."""

from pathlib import Path

from reportgen.export.folder import Folder
from reportgen.export.sheets import write_csv
from reportgen.settings.workspace import Workspace


def tables_of_files(workspace: Workspace) -> list[str]:
    """The named tables that need no question's answer."""
    return [name for name, steps in workspace.tables.items() if not workspace.answers_behind(steps)]


def stage_tables(names: list[str], workspace: Workspace, folder: Folder) -> list[str]:
    """Add these tables to the folder, and give their files' names."""
    files = []
    for name in names:
        from reportgen.preparing.table_files import checked_table, rows_of

        files.append(f"tables/{name}.csv")
        write_csv(folder.new(files[-1]), rows_of(checked_table(name, workspace).frame))
    return files


def write_tables(workspace: Workspace, inputs: list[Path], out: Path) -> list[Path]:
    """Write the named tables of a study that has no question yet."""
    with Folder(out, inputs) as folder:
        names = stage_tables(list(workspace.tables), workspace, folder)
        folder.commit()
    return [out / folder.held.get(name, name) for name in names]
