-- What the tests do in Neovim, and how they wait for it.
local M = {}

local PATIENCE_MS = tonumber(vim.env.TEST_PATIENCE_MS) or 60000
local POLL_MS = 10

M.repository = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h")
M.plugin = M.repository .. "/editor-extensions/neovim"
--- Everything given to `vim.notify`.
M.messages = {}

local function pause()
  local test = coroutine.running()
  vim.defer_fn(function()
    assert(coroutine.resume(test))
  end, POLL_MS)
  coroutine.yield()
end

function M.equal(actual, expected)
  if not vim.deep_equal(actual, expected) then
    error(("expected %s, got %s"):format(vim.inspect(expected), vim.inspect(actual)), 2)
  end
end

local function wait(probe, is_done)
  local deadline = vim.uv.now() + PATIENCE_MS
  local value = probe()
  while not is_done(value) and vim.uv.now() < deadline do
    pause()
    value = probe()
  end
  return value
end

--- Waits for a function to give anything but nil or false, and returns that.
function M.eventually(what, probe)
  return wait(probe, function(value)
    return value
  end) or error("timed out waiting until " .. what, 2)
end

--- Waits for `probe(argument)` to give the expected value.
function M.becomes(expected, probe, argument)
  local actual = wait(function()
    return probe(argument)
  end, function(value)
    return vim.deep_equal(value, expected)
  end)
  M.equal(actual, expected)
end

function M.is_told(words)
  M.eventually("the user is told " .. words, function()
    return table.concat(M.messages, "\n"):find(words, 1, true)
  end)
end

--- Types keys, and waits until Neovim has read them.
function M.type(keys)
  vim.api.nvim_input(keys)
  pause()
  M.eventually(keys .. " is read", function()
    return vim.fn.state("m") == ""
  end)
end

--- Waits for a prompt, and replaces its text.
function M.answer(text)
  M.eventually("there is a prompt", function()
    return vim.fn.getcmdtype() ~= ""
  end)
  M.type("<C-u>" .. text:gsub("<", "<lt>") .. "<CR>")
end

--- Types keys that open a picker, as a plugin would draw it. Returns a function that picks by label, and the labels.
function M.picker(keys)
  local labels, pick
  vim.ui.select = function(items, options, on_choice)
    labels = vim.tbl_map(options.format_item or tostring, items)
    pick = function(start)
      for place, label in ipairs(labels) do
        if vim.startswith(label, start) then
          return on_choice(items[place], place)
        end
      end
      error(("%s is not among %s"):format(start, vim.inspect(labels)))
    end
  end
  M.type(keys)
  return M.eventually("there is a picker", function()
    return pick
  end), labels
end

function M.lines(buffer)
  return vim.api.nvim_buf_get_lines(buffer, 0, -1, true)
end

function M.line(row)
  return function(buffer)
    return vim.trim(M.lines(buffer)[row] or "")
  end
end

--- Waits for a line of the current buffer that holds some text, and puts the cursor on that text.
function M.go_to(text)
  local place = M.eventually("a line holds " .. text, function()
    for row, line in ipairs(M.lines(0)) do
      local column = line:find(text, 1, true)
      if column then
        return { row, column - 1 }
      end
    end
  end)
  vim.api.nvim_win_set_cursor(0, place)
  return place
end

--- Waits for a window of this tab with a file type, and returns its buffer and the window.
function M.shown(filetype)
  local window = M.eventually("a window shows " .. filetype, function()
    return vim.iter(vim.api.nvim_tabpage_list_wins(0)):find(function(window)
      return vim.bo[vim.api.nvim_win_get_buf(window)].filetype == filetype
    end)
  end)
  return vim.api.nvim_win_get_buf(window), window
end

function M.codes(buffer)
  return vim.fn.sort(vim.tbl_map(function(finding)
    return finding.code
  end, vim.diagnostic.get(buffer)))
end

--- A scene whose `__init__` has these statements, from row 7 on.
function M.scene(statements, import)
  local lines = {
    "from simvx.core import Node, Node2D, Sprite2D, Timer, Vec2",
    import or "",
    "",
    "class Main(Node):",
    "    def __init__(self, **kwargs):",
    "        super().__init__(**kwargs)",
  }
  for _, statement in ipairs(statements) do
    table.insert(lines, "        " .. statement)
  end
  return lines
end

M.ENEMY = { "from simvx.core import Node, Property", "class Enemy(Node):", "    speed = Property(1.0)" }
M.USER_OF_ENEMY = M.scene({ "self.add_child(Enemy(speed=2.0))" }, "from enemy import Enemy")

function M.write(path, lines)
  vim.fn.mkdir(vim.fs.dirname(path), "p")
  vim.fn.writefile(lines, path)
end

--- A folder with these files, each a list of lines, and an empty file that marks a project.
function M.project(files, marker)
  local root = vim.fn.tempname() .. "/my game é#[1]"
  for name, lines in pairs(vim.tbl_extend("keep", files, { [marker or "simvx.toml"] = {} })) do
    M.write(root .. "/" .. name, lines)
  end
  return root
end

function M.client(buffer)
  return vim.lsp.get_clients({ bufnr = buffer, name = "scenelens" })[1]
end

function M.edit(path)
  vim.cmd.edit(vim.fn.fnameescape(path))
  return vim.api.nvim_get_current_buf()
end

--- Edits a file, and waits for the server to attach.
function M.open(path)
  local buffer = M.edit(path)
  local client = M.eventually("the server attaches", function()
    return M.client(buffer)
  end)
  M.equal(client.offset_encoding, vim.env.TEST_ENCODING)
  return buffer, client
end

--- Opens `M.scene(statements)` as the main file of a new project.
function M.open_scene(statements)
  local root = M.project({ ["main.py"] = M.scene(statements) })
  return M.open(root .. "/main.py"), root
end

--- For a failure's report.
function M.describe()
  local lines = vim.deepcopy(M.messages)
  for _, window in ipairs(vim.api.nvim_list_wins()) do
    local buffer = vim.api.nvim_win_get_buf(window)
    table.insert(lines, ("-- %s %s"):format(vim.bo[buffer].filetype, table.concat(M.codes(buffer), " ")))
    vim.list_extend(lines, M.lines(buffer))
  end
  return table.concat(lines, "\n")
end

return M
