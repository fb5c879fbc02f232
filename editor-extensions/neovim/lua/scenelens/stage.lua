--- The nodes of a stage document of `an`, which the server gives as symbols.
local server = require("scenelens.server")

local M = {}

M.READ_ONLY = "A stage document is compiled from scene.md, so its nodes are edited there."

---@param buffer integer
---@return boolean
function M.is_document(buffer)
  return vim.fs.basename(vim.api.nvim_buf_get_name(buffer)) == "scene.json"
end

local function flatten(symbols, parent, nodes)
  for _, symbol in ipairs(symbols or {}) do
    table.insert(nodes, {
      name = symbol.name,
      type = symbol.detail or symbol.name,
      parent = parent,
      certain = true,
      complete = true,
      range = symbol.selectionRange,
      ranges = { symbol.range },
      changes = {},
    })
    flatten(symbol.children, #nodes - 1, nodes)
  end
  return nodes
end

--- Answers in the form of `scenelens/sceneTree`.
---@param buffer integer
---@param on_answer fun(answer: table)
function M.ask(buffer, on_answer)
  server.ask(buffer, "textDocument/documentSymbol", {}, function(answer)
    if answer[1] then
      on_answer({ classes = {}, nodes = flatten(answer, nil, {}) })
    else
      on_answer(answer.reason and answer or { reason = "The file holds no compiled scene." })
    end
  end)
end

return M
