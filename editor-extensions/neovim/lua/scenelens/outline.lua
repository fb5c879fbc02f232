--- A scene as the lines of the tree window, one for each node.
local server = require("scenelens.server")

local M = {}

local BADGES = {
  [vim.diagnostic.severity.ERROR] = { " E", "DiagnosticError" },
  [vim.diagnostic.severity.WARN] = { " W", "DiagnosticWarn" },
}

---@return table<integer, integer> severities Our worst on each line
local function severities(buffer)
  local client, worst = server.client(buffer), {}
  local namespace = client and vim.lsp.diagnostic.get_namespace(client.id)
  for _, finding in ipairs(namespace and vim.diagnostic.get(buffer, { namespace = namespace }) or {}) do
    worst[finding.lnum] = math.min(finding.severity, worst[finding.lnum] or math.huge)
  end
  return worst
end

local function badge(node, by_line)
  local worst = math.huge
  for _, range in ipairs(node.places) do
    for line = range.start.line, range["end"].line do
      worst = math.min(worst, by_line[line] or worst)
    end
  end
  return BADGES[worst]
end

---@param scene scenelens.Scene
---@return scenelens.Line[]
function M.lines(scene)
  local by_line, last_child, indents, lines = severities(scene.buffer), {}, {}, {}
  for _, node in ipairs(scene.nodes) do
    last_child[node.parent or scene] = node
  end
  for row, node in ipairs(scene.nodes) do
    local guide = ""
    indents[node] = ""
    if node.parent then
      local is_last = last_child[node.parent] == node
      guide = indents[node.parent] .. (is_last and "└ " or "├ ")
      indents[node] = indents[node.parent] .. (is_last and "  " or "│ ")
    end
    local line = { { guide, "ScenelensGuide" }, { node.name or "?", not node.parent and "ScenelensHeading" or nil } }
    -- Badges come before the class, which a narrow window cuts off.
    line[#line + 1] = #node.changes > 0 and { " ●", "ScenelensUnsaved" } or nil
    line[#line + 1] = badge(node, by_line)
    line[#line + 1] = not node.certain and { " (maybe)", "ScenelensNote" } or nil
    line[#line + 1] = node.type ~= node.name and { " " .. (node.type or "?"), "ScenelensType" } or nil
    line[#line + 1] = not node.complete and { " …", "ScenelensNote" } or nil
    lines[row] = line
  end
  return lines
end

return M
