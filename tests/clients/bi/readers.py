"""The drivers, each connected as docs/bi.md says, and none with the extension.

A reader's `names` are the tables and views in its catalogue. `read` gives a list of rows, each a
dict of what a user of that driver would get, as Python values.
"""

import asyncio
import base64
import os
from datetime import datetime, timedelta

import jpype
import pandas as pd
import pyodbc
import sqlalchemy
from datasette.app import Datasette


class Odbc:
    def __init__(self, path, options="BigInt=1"):
        self.db = pyodbc.connect(f"Driver=SQLite3;Database={path};NoCreat=1;{options}")

    def names(self):
        return {table.table_name for table in self.db.cursor().tables()}

    def read(self, name):
        return self.query(f"SELECT * FROM {name}")

    def query(self, sql):
        cursor = self.db.execute(sql)
        columns = [column[0] for column in cursor.description]
        return [dict(zip(columns, row, strict=True)) for row in cursor]


class Jdbc:
    """The driver runs in a JVM whose zone is not UTC, as on most desktops."""

    def __init__(self, path):
        if not jpype.isJVMStarted():
            zone = "-Duser.timezone=America/New_York"
            jpype.startJVM(zone, classpath=[os.environ["JDBC_JAR"]], convertStrings=True)
        self.java = jpype.JPackage("java")
        self.db = self.java.sql.DriverManager.getConnection(f"jdbc:sqlite:{path}?open_mode=1")

    def names(self):
        tables = self.db.getMetaData().getTables(None, None, "%", None)
        return {tables.getString("TABLE_NAME") for _ in iter(tables.next, False)}

    def read(self, name):
        with self.db.createStatement() as statement:
            rows = statement.executeQuery(f"SELECT * FROM {name}")
            shape = rows.getMetaData()
            numbers = range(1, shape.getColumnCount() + 1)
            return [
                {shape.getColumnName(n): self.cell(rows, n) for n in numbers}
                for _ in iter(rows.next, False)
            ]

    def cell(self, rows, number):
        value = rows.getObject(number)
        if value is None:
            return None
        if rows.getMetaData().getColumnType(number) == self.java.sql.Types.TIMESTAMP:
            utc = self.java.util.Calendar.getInstance(self.java.util.TimeZone.getTimeZone("UTC"))
            milliseconds = int(rows.getTimestamp(number, utc).getTime())
            return datetime(1970, 1, 1) + timedelta(milliseconds=milliseconds)
        if isinstance(value, jpype.JArray):
            return bytes(value)
        return next((kind(value) for kind in (int, float, str) if isinstance(value, kind)), value)


class SqlAlchemy:
    def __init__(self, path):
        self.engine = sqlalchemy.create_engine(f"sqlite:///file:{path}?mode=ro&uri=true")
        self.metadata = sqlalchemy.MetaData()
        self.metadata.reflect(self.engine, views=True)

    def names(self):
        return set(self.metadata.tables)

    def read(self, name):
        with self.engine.connect() as db:
            return [row._asdict() for row in db.execute(self.metadata.tables[name].select())]


class Pandas(SqlAlchemy):
    def read(self, name):
        # The nullable backend takes BLOBs for text, so they are read apart.
        columns = self.metadata.tables[name].columns
        blobs = [column.name for column in columns if isinstance(column.type, sqlalchemy.BLOB)]
        rest = [column.name for column in columns if column.name not in blobs]
        frame = pd.read_sql_table(name, self.engine, columns=rest, dtype_backend="numpy_nullable")
        if blobs:
            frame[blobs] = pd.read_sql_table(name, self.engine)[blobs]
        return self.rows(frame[columns.keys()])

    def query(self, sql):
        return self.rows(pd.read_sql_query(sql, self.engine))

    def rows(self, frame):
        return [
            {column: self.cell(value) for column, value in row.items()}
            for row in frame.to_dict("records")
        ]

    def cell(self, value):
        if pd.isna(value):
            return None
        return value.to_pydatetime() if isinstance(value, pd.Timestamp) else value


class Site:
    """Datasette, without our plugin."""

    def __init__(self, path):
        self.app = Datasette([str(path)])
        self.home = f"/{path.stem}"
        asyncio.run(self.app.invoke_startup())

    def get(self, url, **parameters):
        response = asyncio.run(self.app.client.get(url, params=parameters or None))
        assert response.status_code == 200, response.text
        return response

    def names(self):
        listing = self.get(f"{self.home}.json").json()
        return {entry["name"] for entry in listing["tables"] + listing["views"]}

    def read(self, name):
        rows = self.get(f"{self.home}/{name}.json", _shape="array", _size="max").json()
        return [
            {column: self.cell(row[column]) for column in row if column != "rowid"} for row in rows
        ]

    def cell(self, value):
        return base64.b64decode(value["encoded"]) if isinstance(value, dict) else value
