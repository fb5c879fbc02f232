--- The emit diff: what would change if a scene were spelt as the engine's emitter spells it.
local server = require("scenelens.server")
local ui = require("scenelens.ui")

local M = {}

local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n") .. "\n"
end

local function unified_diff(source, edit)
  local edits = edit.documentChanges and edit.documentChanges[1].edits or select(2, next(edit.changes))
  local copy = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(copy, 0, -1, true, vim.api.nvim_buf_get_lines(source, 0, -1, true))
  -- Applying edits rewrites their ranges.
  vim.lsp.util.apply_text_edits(vim.deepcopy(edits), copy, server.client(source).offset_encoding)
  local diff = (vim.text.diff or vim.diff)(text_of(source), text_of(copy), { ctxlen = 1 })
  vim.api.nvim_buf_delete(copy, { force = true })
  return vim.split(diff, "\n", { trimempty = true })
end

--- The source's row for each line of a diff.
local function source_rows(lines)
  local rows, row = {}, 1
  for place, line in ipairs(lines) do
    row = tonumber(line:match("^@@ %-(%d+)")) or row
    rows[place] = math.max(1, vim.startswith(line, "+") and row - 1 or row)
    row = row + (line:match("^[ %-]") and 1 or 0)
  end
  return rows
end

local function show(source, edit)
  local lines, tick = unified_diff(source, edit), vim.b[source].changedtick
  local rows = source_rows(lines)
  local function reveal()
    return vim.api.nvim_buf_is_loaded(source) and ui.jump(source, rows[vim.fn.line(".")], 0)
  end
  local function apply()
    if not (server.client(source) and vim.b[source].changedtick == tick) then
      return ui.warn("The file has changed. Run :Scenelens diff again.")
    end
    server.apply(source, edit)
    vim.cmd.quit()
  end
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.b[buffer].scenelens_source == source and vim.bo[buffer].filetype == "diff" then
      vim.api.nvim_buf_delete(buffer, { force = true })
    end
  end
  local buffer = ui.new_buffer("diff", { ["<CR>"] = { "Go to the source", reveal }, a = { "Apply it all", apply } })
  vim.b[buffer].scenelens_source = source
  vim.api.nvim_buf_set_name(buffer, "scenelens://diff/" .. source)
  ui.fill(buffer, lines)
  local window = vim.api.nvim_open_win(buffer, true, { split = "below", win = -1 })
  ui.style(window, {
    winbar = "As the emitter would spell it%=%#ScenelensNote#a apply · <CR> source · q close",
    winfixbuf = true,
  })
  local with_winbar = vim.api.nvim_win_text_height(window, {}).all + 1
  vim.api.nvim_win_set_height(window, math.min(with_winbar, math.floor(vim.o.lines / 2)))
end

---@param source integer
function M.open(source)
  server.action(source, "source.canonical.scenelens", "There is nothing to respell.", function(edit)
    show(source, edit)
  end)
end

return M
