local e = require("editor")

local tests = {}

--- Neovim gives a server one second to edit a file that is being saved. A busy machine may need several saves.
local function save(buffer)
  vim.cmd.write()
  return vim.fn.readfile(vim.api.nvim_buf_get_name(buffer))
end

function tests.nothing_is_formatted_on_save_unless_asked()
  local buffer = e.open_scene({ "self.add_child(Timer( duraton=2.0 ))" })
  e.becomes({ "unknown-kwarg" }, e.codes, buffer)
  local before = e.lines(buffer)
  e.equal(save(buffer), before)
end

function tests.format_on_save_works_beside_ruff()
  require("scenelens").setup({ format_on_save = true, canonical = true })
  vim.lsp.config("ruff", { cmd = { vim.env.RUFF, "server" }, filetypes = { "python" } })
  vim.lsp.enable("ruff")
  local buffer = e.open_scene({ 'self.add_child(Node2D(z_index=0, name="😀", position=Vec2(1, 2)))', "self.x=[ 1,2 ]" })
  e.eventually("ruff attaches", function()
    return vim.lsp.get_clients({ bufnr = buffer, name = "ruff" })[1]
  end)
  vim.api.nvim_create_autocmd("BufWritePre", {
    callback = function()
      vim.lsp.buf.format({ name = "ruff", timeout_ms = 60000 })
    end,
  })
  local expected = e.scene({ 'self.add_child(Node2D(name="😀", position=Vec2(1.0, 2.0)))', "self.x = [1, 2]" })
  e.becomes(expected, save, buffer)
  e.equal(save(buffer), expected)
end

function tests.setup_reaches_a_running_server_and_keeps_crlf_and_the_bom()
  local lines = e.scene({ "self.add_child(Timer( name='時計😀' ))" })
  local function as_windows_saves()
    return "\239\187\191" .. table.concat(lines, "\r\n") .. "\r\n"
  end
  local path = e.project({}) .. "/main.py"
  vim.fn.writefile(vim.split(as_windows_saves(), "\n"), path, "b")
  local buffer = e.open(path)
  require("scenelens").setup({ format_on_save = true })
  lines[7] = '        self.add_child(Timer(name="時計😀"))'
  e.becomes(as_windows_saves(), function()
    save(buffer)
    return vim.fn.readblob(path)
  end)
end

function tests.the_emit_diff_is_shown_and_applied()
  local buffer = e.open_scene({ 'self.add_child(Node2D(name="😀", position=Vec2(1, 2)))' })
  local before = e.lines(buffer)
  e.type(":Scenelens diff<CR>")
  local diff = e.lines((e.shown("diff")))
  e.equal(vim.list_slice(diff, #diff - 1), {
    '-        self.add_child(Node2D(name="😀", position=Vec2(1, 2)))',
    '+        self.add_child(Node2D(name="😀", position=Vec2(1.0, 2.0)))',
  })
  e.equal(e.lines(buffer), before)

  e.type("G<CR>")
  e.equal({ vim.api.nvim_get_current_buf(), vim.fn.line(".") }, { buffer, 7 })
  e.type("<C-w>pa")
  e.becomes(vim.trim(diff[#diff]:sub(2)), e.line(7), buffer)
  e.equal(vim.fn.winnr("$"), 1)
  e.type(":Scenelens canonicalise<CR>")
  e.is_told("nothing to respell")
end

function tests.a_diff_of_older_text_is_not_applied()
  local buffer = e.open_scene({ "self.add_child(Node2D(position=Vec2(1, 2)))" })
  e.type(":Scenelens diff<CR>")
  e.shown("diff")
  e.type("<C-w>pggO# new<Esc>")
  local typed = e.lines(buffer)
  e.type("<C-w>pa")
  e.is_told("The file has changed")
  e.equal(e.lines(buffer), typed)
end

return tests
