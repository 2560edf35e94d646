package behalf

import (
	"bytes"
	"database/sql/driver"
	"io"
	"reflect"
)

// describedBy passes on what a driver's rows say about their columns, which embedding the plain
// interface would hide.
type describedBy struct{ rows driver.Rows }

func (d describedBy) ColumnTypeDatabaseTypeName(i int) string {
	if rows, ok := d.rows.(driver.RowsColumnTypeDatabaseTypeName); ok {
		return rows.ColumnTypeDatabaseTypeName(i)
	}
	return ""
}

func (d describedBy) ColumnTypeScanType(i int) reflect.Type {
	if rows, ok := d.rows.(driver.RowsColumnTypeScanType); ok {
		return rows.ColumnTypeScanType(i)
	}
	return reflect.TypeOf(new(any)).Elem()
}

func (d describedBy) ColumnTypeNullable(i int) (nullable, known bool) {
	if rows, ok := d.rows.(driver.RowsColumnTypeNullable); ok {
		return rows.ColumnTypeNullable(i)
	}
	return false, false
}

func (d describedBy) ColumnTypeLength(i int) (length int64, known bool) {
	if rows, ok := d.rows.(driver.RowsColumnTypeLength); ok {
		return rows.ColumnTypeLength(i)
	}
	return 0, false
}

// storedRows are the rows of a statement that has ended.
type storedRows struct {
	names     []string
	typeNames []string
	scanTypes []reflect.Type
	left      [][]driver.Value
}

// readAll reads rows to their end, and closes them.
func readAll(rows driver.Rows) (driver.Rows, error) {
	stored := &storedRows{names: rows.Columns()}
	for i := range stored.names {
		stored.typeNames = append(stored.typeNames, describedBy{rows}.ColumnTypeDatabaseTypeName(i))
		stored.scanTypes = append(stored.scanTypes, describedBy{rows}.ColumnTypeScanType(i))
	}
	for {
		row := make([]driver.Value, len(stored.names))
		if err := rows.Next(row); err == io.EOF {
			return stored, rows.Close()
		} else if err != nil {
			return nil, firstError(err, rows.Close())
		}
		for i, value := range row {
			if blob, ok := value.([]byte); ok {
				row[i] = bytes.Clone(blob) // the driver may use its memory again
			}
		}
		stored.left = append(stored.left, row)
	}
}

func (r *storedRows) Columns() []string                       { return r.names }
func (r *storedRows) ColumnTypeDatabaseTypeName(i int) string { return r.typeNames[i] }
func (r *storedRows) ColumnTypeScanType(i int) reflect.Type   { return r.scanTypes[i] }
func (r *storedRows) Close() error                            { return nil }

func (r *storedRows) Next(row []driver.Value) error {
	if len(r.left) == 0 {
		return io.EOF
	}
	copy(row, r.left[0])
	r.left = r.left[1:]
	return nil
}
