std = "luajit"
globals = { "vim" }
max_line_length = 120
include_files = { "editor-extensions/**/*.lua", "tests/**/*.lua" }
