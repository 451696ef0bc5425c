def read_workbook(file, options): raise NotImplementedError
