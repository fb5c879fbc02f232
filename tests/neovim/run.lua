-- Drives the server from a real Neovim:
--   SCENELENS=target/debug/scenelens nvim --clean --headless -n -l tests/neovim/run.lua

local binary = vim.fn.fnamemodify(assert(vim.env.SCENELENS, "set SCENELENS to the scenelens binary"), ":p")
assert(vim.fn.executable(binary) == 1, binary .. " is not executable")

local repository = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h")
vim.opt.runtimepath:prepend(repository .. "/editor-extensions/neovim")
vim.cmd("filetype on")

-- The shipped configuration finds `scenelens` on PATH.
local bin = vim.fn.tempname()
vim.fn.mkdir(bin)
assert(vim.uv.fs_symlink(binary, bin .. "/scenelens"))
vim.env.PATH = bin .. ":" .. vim.env.PATH

local function eventually(what, condition)
  if not vim.wait(20000, condition, 10) then
    error(("timed out waiting until %s; findings: %s"):format(what, vim.inspect(vim.diagnostic.get())), 2)
  end
end

local function equal(actual, expected)
  if not vim.deep_equal(actual, expected) then
    error(("expected %s, got %s"):format(vim.inspect(expected), vim.inspect(actual)), 2)
  end
end

local function scene(import, call)
  return {
    "from simvx.core import Node, Timer",
    import,
    "",
    "class Main(Node):",
    "    def __init__(self, **kwargs):",
    "        super().__init__(**kwargs)",
    "        self.add_child(" .. call .. ")",
  }
end

local function project(files)
  local root = vim.fn.tempname() .. "/my game é#[1]"
  vim.fn.mkdir(root, "p")
  vim.fn.writefile({}, root .. "/simvx.toml")
  for name, lines in pairs(files) do
    vim.fn.writefile(lines, root .. "/" .. name)
  end
  return root
end

local function open(path)
  vim.cmd.edit(vim.fn.fnameescape(path))
  local buffer = vim.api.nvim_get_current_buf()
  eventually("the server attaches", function()
    return #vim.lsp.get_clients({ bufnr = buffer, name = "scenelens" }) == 1
  end)
  return buffer, vim.lsp.get_clients({ bufnr = buffer, name = "scenelens" })[1]
end

local function findings(buffer, count)
  eventually(("buffer %d has %d findings"):format(buffer, count), function()
    return #vim.diagnostic.get(buffer) == count
  end)
  return vim.diagnostic.get(buffer)
end

local function type_keys(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), "ntx", false)
end

local tests = {}

function tests.a_typed_mistake_is_shown_fixed_and_cleared(encoding)
  local lines = scene("", 'Timer(name="😀時計", duration=2.0)')
  local buffer, client = open(project({ ["main.py"] = lines }) .. "/main.py")
  equal(client.offset_encoding, encoding)

  local column = lines[7]:find("duration") - 1
  vim.api.nvim_win_set_cursor(0, { 7, column })
  type_keys("ciwduraton<Esc>")
  local finding = findings(buffer, 1)[1]
  equal({ finding.code, finding.lnum, finding.col }, { "unknown-kwarg", 6, column })

  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.isPreferred == true
    end,
  })
  findings(buffer, 0)
  equal(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), lines)
end

function tests.a_fix_chosen_after_more_typing_is_refused()
  local lines = scene("", "Timer(duraton=2.0)")
  local buffer = open(project({ ["main.py"] = lines }) .. "/main.py")
  vim.api.nvim_win_set_cursor(0, { 7, findings(buffer, 1)[1].col })

  local select, choose = vim.ui.select, nil
  vim.ui.select = function(items, _, on_choice)
    choose = function()
      on_choice(items[1])
    end
  end
  vim.lsp.buf.code_action()
  eventually("fixes are offered", function()
    return choose ~= nil
  end)
  vim.ui.select = select

  type_keys("ggO# a new first line<Esc>")
  local typed = vim.api.nvim_buf_get_lines(buffer, 0, -1, true)
  local resolved = false
  vim.api.nvim_create_autocmd("LspRequest", {
    buffer = buffer,
    callback = function(event)
      local request = event.data.request
      resolved = resolved or (request.method == "codeAction/resolve" and request.type == "complete")
    end,
  })
  choose()
  eventually("the fix is resolved", function()
    return resolved
  end)
  equal(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), typed)
end

function tests.an_unsaved_neighbour_updates_open_and_unopened_scenes()
  local user = scene("from enemy import Enemy", "Enemy(speed=2.0)")
  local root = project({
    ["main.py"] = user,
    ["level.py"] = user,
    ["enemy.py"] = { "from simvx.core import Node, Property", "class Enemy(Node):", "    speed = Property(1.0)" },
  })
  local main = open(root .. "/main.py")
  open(root .. "/enemy.py")
  type_keys("G^ciwpace<Esc>")
  equal(findings(main, 1)[1].code, "unknown-kwarg")
  equal(findings(vim.fn.bufadd(root .. "/level.py"), 1)[1].code, "unknown-kwarg")
  type_keys("u")
  findings(main, 0)
end

function tests.the_engines_project_files_are_served_and_no_others()
  local root = project({ ["simvx.toml"] = { "[input]", 'jump = ["spacebar"]' }, ["other.toml"] = { "a = 1" } })
  vim.fn.mkdir(root .. "/.simvx")
  vim.fn.writefile({ '{"physics_backend": "builtin"}' }, root .. "/.simvx/config.json")
  local manifest, client = open(root .. "/simvx.toml")
  equal(findings(manifest, 1)[1].code, "toml-bad-binding")
  local settings, same = open(root .. "/.simvx/config.json")
  equal(findings(settings, 1)[1].code, "json-ignored-key")
  equal(same.id, client.id)
  vim.cmd.edit(vim.fn.fnameescape(root .. "/other.toml"))
  local other = vim.api.nvim_get_current_buf()
  open(root .. "/main.py")
  equal(#vim.lsp.get_clients({ bufnr = other }), 0)
end

local names = vim.tbl_keys(tests)
table.sort(names)
local failures = 0
vim.lsp.enable("scenelens")
for _, encoding in ipairs({ "utf-8", "utf-16" }) do
  vim.lsp.config("scenelens", { capabilities = { general = { positionEncodings = { encoding } } } })
  for _, name in ipairs(names) do
    local passed, failure = pcall(tests[name], encoding)
    io.stdout:write(("%s %s (%s)\n"):format(passed and "ok  " or "FAIL", name, encoding))
    if not passed then
      failures = failures + 1
      io.stdout:write(failure, "\n")
    end
    for _, client in ipairs(vim.lsp.get_clients()) do
      client:stop()
    end
    eventually("the server exits", function()
      return #vim.lsp.get_clients() == 0
    end)
    vim.cmd("silent %bwipeout!")
  end
end
vim.cmd.cquit({ count = failures == 0 and 0 or 1 })
