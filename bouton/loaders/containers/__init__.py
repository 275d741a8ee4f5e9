"""What tables come in: delimited text, workbooks, columnar files, archives and DataFrames."""
