local e = require("editor")

local tests = {}

local function replacement(buffer, old)
  return e.eventually("another server attaches", function()
    local client = e.client(buffer)
    return client and client.id ~= old.id and client
  end)
end

local function crash()
  local children = vim.api.nvim_get_proc_children(vim.uv.os_getpid())
  e.equal(#children, 1)
  assert(vim.uv.kill(children[1], "sigkill"))
end

local function health()
  vim.cmd.checkhealth("scenelens")
  return table.concat(e.lines((e.shown("checkhealth"))), "\n")
end

function tests.a_crashed_server_restarts_with_unsaved_buffers_intact()
  local root = e.project({ ["main.py"] = e.USER_OF_ENEMY, ["enemy.py"] = e.ENEMY })
  local enemy = e.open(root .. "/enemy.py")
  e.type("G^ciwpace<Esc>")
  local main, old = e.open(root .. "/main.py")
  e.type(":Scenelens tree<CR>")
  e.becomes({ "unknown-kwarg" }, e.codes, main)

  crash()
  e.type('Goself.add_child(Timer(name="😀"))<Esc>')
  e.equal(replacement(main, old).id, replacement(enemy, old).id)
  e.becomes({ "Main", "├ Enemy E", "└ 😀 Timer" }, e.lines, (e.shown("scenelens-tree")))
  e.becomes({ "unknown-kwarg" }, e.codes, main)
  e.go_to("speed")
  e.type("ciwpace<Esc>")
  e.becomes({}, e.codes, main)
end

function tests.a_server_that_keeps_crashing_waits_for_the_restart_command()
  local buffer = e.open_scene({ "self.add_child(Timer(duraton=2.0))" })
  local client = e.client(buffer)
  for _ = 1, 4 do
    crash()
    client = replacement(buffer, client)
  end
  crash()
  e.is_told("keeps crashing")
  e.becomes(nil, vim.lsp.get_client_by_id, client.id)
  e.equal({ e.codes(buffer), e.client(buffer) }, { {} })
  for _ = 1, 2 do
    e.type(":Scenelens restart<CR>")
    client = replacement(buffer, client)
    e.becomes({ "unknown-kwarg" }, e.codes, buffer)
  end
end

function tests.checkhealth_names_the_program_and_the_project()
  local _, root = e.open_scene({})
  local report = health()
  assert(report:find("scenelens %d+%.%d+") and report:find("Serving " .. root, 1, true), report)
  assert(not report:find("ERROR") and not report:find("WARNING"), report)
end

function tests.a_missing_program_is_explained()
  require("scenelens").setup({ cmd = { "no-such-scenelens", "server" } })
  e.edit(e.project({}) .. "/main.py")
  e.type(":Scenelens inspect<CR>")
  e.is_told(":checkhealth scenelens")
  local report = health()
  assert(report:find("`no-such-scenelens` is not on PATH", 1, true), report)
end

function tests.a_misspelt_option_or_command_is_named()
  local _, failure = pcall(require("scenelens").setup, { formatOnSave = true })
  assert(failure:find("no option `formatOnSave`", 1, true), failure)
  e.type(":Scenelens tre<CR>")
  e.is_told("no command `tre`")
end

function tests.the_help_has_current_tags_and_every_command()
  local copy = vim.fn.tempname()
  e.write(copy .. "/scenelens.txt", vim.fn.readfile(e.plugin .. "/doc/scenelens.txt"))
  vim.cmd.helptags(copy)
  e.equal(vim.fn.readfile(e.plugin .. "/doc/tags"), vim.fn.readfile(copy .. "/tags"))
  local commands = vim.fn.getcompletion("Scenelens ", "cmdline")
  assert(#commands > 0)
  for _, command in ipairs(commands) do
    vim.cmd.help(":Scenelens-" .. command)
    assert(vim.api.nvim_get_current_line():find("*:Scenelens-" .. command .. "*", 1, true), command)
  end
end

return tests
