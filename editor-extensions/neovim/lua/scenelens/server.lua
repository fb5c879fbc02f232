--- Requests about a buffer, and the edits that answer them.
local ui = require("scenelens.ui")

local M = {}

local CHANGED = "ScenelensChanged"

---@param buffer integer
---@return vim.lsp.Client?
function M.client(buffer)
  return vim.lsp.get_clients({ bufnr = buffer, name = "scenelens" })[1]
end

--- `on_answer` gets a table. If there is no answer, or the buffer has changed since, that has only a `reason`.
---@param buffer integer
---@param method string
---@param params table
---@param on_answer fun(answer: table)
function M.ask(buffer, method, params, on_answer)
  local client = M.client(buffer)
  if not client then
    return on_answer({ reason = "The server is not attached to this file. See :checkhealth scenelens." })
  end
  local tick = vim.b[buffer].changedtick
  params = vim.tbl_extend("force", params, { textDocument = { uri = vim.uri_from_bufnr(buffer) } })
  client:request(method, params, function(failure, answer)
    if not vim.api.nvim_buf_is_loaded(buffer) or vim.b[buffer].changedtick ~= tick then
      on_answer({ reason = "The file has changed. Try again.", is_stale = true })
    elseif type(answer) ~= "table" then
      on_answer({ reason = failure and failure.message or "The file holds no scene." })
    else
      on_answer(answer)
    end
  end, buffer)
end

--- Like `ask`, but a reason is shown to the user in place of calling `on_answer`.
function M.demand(buffer, method, params, on_answer)
  M.ask(buffer, method, params, function(answer)
    if answer.reason then
      ui.warn(answer.reason)
    else
      on_answer(answer)
    end
  end)
end

--- Applies an edit as an undo step of its own.
---@param buffer integer
---@param edit lsp.WorkspaceEdit
function M.apply(buffer, edit)
  -- Neovim ends a step by itself only in the current buffer. Setting this option ends one too.
  vim.api.nvim_buf_call(buffer, function()
    vim.cmd("let &l:undolevels = &l:undolevels")
  end)
  vim.lsp.util.apply_workspace_edit(edit, M.client(buffer).offset_encoding)
  local others = {}
  for key, change in pairs(edit.documentChanges or edit.changes) do
    local uri = change.textDocument and change.textDocument.uri or key
    if type(uri) == "string" and vim.uri_to_bufnr(uri) ~= buffer then
      table.insert(others, vim.fs.basename(vim.uri_to_fname(uri)))
    end
  end
  if #others > 0 then
    ui.inform("Also changed, and not yet saved: " .. ui.printable(table.concat(others, ", ")))
  end
end

--- Asks for the file's source action of this kind.
---@param buffer integer
---@param kind string
---@param if_none string
---@param on_edit fun(edit: lsp.WorkspaceEdit)
function M.action(buffer, kind, if_none, on_edit)
  local start = { line = 0, character = 0 }
  local params = { range = { start = start, ["end"] = start }, context = { diagnostics = {}, only = { kind } } }
  M.demand(buffer, "textDocument/codeAction", params, function(actions)
    local action = actions[1]
    if not action then
      ui.inform(if_none)
    elseif action.disabled then
      ui.warn(action.disabled.reason)
    else
      on_edit(action.edit)
    end
  end)
end

function M.run_action(buffer, kind, if_none)
  M.action(buffer, kind, if_none, function(edit)
    M.apply(buffer, edit)
  end)
end

--- Drops a row's nulls, which Neovim 0.11 does itself and 0.12 does not.
---@generic T: table
---@param row T
---@return T
function M.without_nulls(row)
  for key, value in pairs(row) do
    if value == vim.NIL then
      row[key] = nil
    end
  end
  return row
end

--- Tells those who use `on_change` of a change that no event showed.
function M.announce_change()
  vim.api.nvim_exec_autocmds("User", { pattern = CHANGED, modeline = false })
end

--- Calls `refresh` whenever an answer may have changed: after an edit, a save, a reload or a visit to another program,
--- and when findings change, which is how the disk and a live scene show.
---@param group integer
---@param refresh fun()
function M.on_change(group, refresh)
  local events = { "BufReadPost", "BufWritePost", "DiagnosticChanged", "FocusGained", "LspAttach", "LspNotify" }
  vim.api.nvim_create_autocmd("User", { group = group, pattern = CHANGED, callback = refresh })
  vim.api.nvim_create_autocmd(events, {
    group = group,
    callback = function(event)
      if event.event ~= "LspNotify" or event.data.method == "textDocument/didChange" then
        refresh()
      end
    end,
  })
end

return M
