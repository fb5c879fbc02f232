--- The inspector: a float with one node's properties.
local Scene = require("scenelens.scene")
local server = require("scenelens.server")
local stage = require("scenelens.stage")
local ui = require("scenelens.ui")
local values = require("scenelens.values")

local M = {}

local MAX_WIDTH, MAX_VALUE_WIDTH = 80, 44
local FOOTER = " <CR> edit · x reset · o source · u undo · q close "
local STATES = {
  unsaved = { "unsaved", "ScenelensUnsaved" },
  conflicting = { "conflicting", "DiagnosticError" },
  ["kept-expression"] = { "expression", "ScenelensNote" },
  ["engine-computed"] = { "computed", "ScenelensNote" },
  ["no-source-form"] = { "not saved", "ScenelensUnsaved" },
}

---@class scenelens.Inspector
---@field buffer integer
---@field window integer
---@field scene scenelens.Scene
---@field node scenelens.Node
---@field rows table<integer, table> The property on each line

---@type scenelens.Inspector? Nil while it is closed
local view

local function close()
  if view then
    vim.api.nvim_buf_delete(view.buffer, { force = true })
  end
end

local function cells(text)
  return vim.fn.strdisplaywidth(ui.printable(text))
end

--- Pads or cuts text to a number of cells.
local function fitted(text, width)
  text = ui.printable(text)
  if cells(text) > width then
    text = vim.fn.strcharpart(text, 0, width - 1)
    while cells(text) >= width do
      text = vim.fn.strcharpart(text, 0, vim.fn.strchars(text) - 1)
    end
    text = text .. "…"
  end
  return text .. (" "):rep(width - cells(text))
end

local function swatch(property)
  local hex = property.type == "colour" and values.colour(property.value)
  if hex then
    vim.api.nvim_set_hl(0, "ScenelensSwatch" .. hex, { fg = "#" .. hex })
    return { "██ ", "ScenelensSwatch" .. hex }
  end
end

local function value_text(scene, property)
  if property.range and (property.state == "kept-expression" or property.value == nil) then
    return scene:text(property.range)
  end
  return property.value ~= nil and values.label(property, property.value) or "–"
end

local function property_line(scene, property, widths)
  local value_group = property.state == "default" and "ScenelensNote" or "ScenelensValue"
  local line = {
    { "   " .. fitted(property.name, widths.name) .. "  " },
    { fitted(value_text(scene, property), widths.value) .. "  ", value_group },
  }
  line[#line + 1] = swatch(property)
  local limits = values.limits(property)
  line[#line + 1] = STATES[property.state] or limits and { limits, "ScenelensNote" }
  return line
end

--- Grouped by the class that declares them, the node's own first.
local function grouped(properties)
  local groups, by_owner = {}, {}
  for _, property in ipairs(properties) do
    local owner = server.without_nulls(property).owner or ""
    if not by_owner[owner] then
      by_owner[owner] = { owner = owner }
      table.insert(groups, 1, by_owner[owner])
    end
    table.insert(by_owner[owner], property)
  end
  return groups
end

local function layout(scene, node, properties)
  local name, groups = { name = "name", value = node.name }, grouped(properties)
  local widths = { name = 0, value = 0 }
  for _, property in ipairs(vim.list_extend({ name }, properties)) do
    widths.name = math.max(widths.name, cells(property.name))
    widths.value = math.max(widths.value, math.min(cells(value_text(scene, property)), MAX_VALUE_WIDTH))
  end
  local lines, rows = {}, {}
  local function add(line, property)
    table.insert(lines, line)
    rows[#lines] = property
  end
  add(property_line(scene, name, widths), name)
  for _, group in ipairs(groups) do
    add({ { " " .. group.owner, "ScenelensHeading" } })
    for _, property in ipairs(group) do
      add(property_line(scene, property, widths), property)
      if property.live ~= nil and not vim.deep_equal(property.live, property.value) then
        local label = "     " .. fitted("live", widths.name) .. values.label(property, property.live)
        add({ { label, "ScenelensUnsaved" } }, property)
      end
      if property.reason then
        add({ { "     " .. property.reason, "ScenelensNote" } }, property)
      end
    end
  end
  return lines, rows
end

local function centred(width, height)
  width = math.max(1, math.min(width, MAX_WIDTH, vim.o.columns - 4))
  height = math.max(1, math.min(height, vim.o.lines - 6))
  local row, column = math.floor((vim.o.lines - height - 3) / 2), math.floor((vim.o.columns - width) / 2) - 1
  return { relative = "editor", width = width, height = height, row = row, col = column }
end

local function fit_window()
  local width = cells(FOOTER) + 2
  for _, line in ipairs(vim.api.nvim_buf_get_lines(view.buffer, 0, -1, true)) do
    width = math.max(width, cells(line) + 1)
  end
  -- Reasons wrap, so the height depends on the width.
  vim.api.nvim_win_set_config(view.window, centred(width, vim.api.nvim_win_get_height(view.window)))
  vim.api.nvim_win_set_config(view.window, centred(width, vim.api.nvim_win_text_height(view.window, {}).all))
end

local function show(scene, node, properties)
  local lines, rows = layout(scene, node, properties)
  view.scene, view.node, view.rows = scene, node, rows
  ui.draw(view.buffer, lines)
  local path, class = node.parent and node.path or node.name or "?", node.type or "?"
  local title = ui.printable(path == class and path or path .. " · " .. class)
  vim.api.nvim_win_set_config(view.window, { title = " " .. title .. " " })
  fit_window()
end

--- Whether the node's index still means it in a newer tree. It alone may have been renamed.
local function keeps_its_place(scene)
  local old = view.scene
  return scene.class == old.class
    and #scene.nodes == #old.nodes
    and vim.iter(old.nodes):all(function(node)
      return node == view.node or node.name == scene.nodes[node.index + 1].name
    end)
end

local function load()
  local asker = view
  if not asker then
    return
  end
  Scene.load(asker.scene.buffer, asker.scene.class, function(scene, refusal)
    if view ~= asker or (refusal and refusal.is_stale) then
      return
    end
    if not (scene and keeps_its_place(scene)) then
      return close()
    end
    local node = scene.nodes[view.node.index + 1]
    server.ask(scene.buffer, "scenelens/nodeProperties", scene:about(node), function(answer)
      return view == asker and answer.properties and show(scene, node, answer.properties)
    end)
  end)
end

local refresh = ui.debounced(function()
  return Scene.pause(view and view.scene)
end, load)

local function edit(scene, node, property)
  local function set(value)
    scene:set(node, property.name, value)
  end
  if property.name == "name" then
    scene:ask_to_rename(node)
  elseif property.state == "kept-expression" or not values.ask(property, set) then
    scene:reveal(node, property.range)
    ui.inform(("Edit `%s` in the source."):format(property.name))
  end
end

local function keys()
  local function on_property(description, action)
    return {
      description,
      function()
        local property = view.rows[vim.fn.line(".")]
        return property and action(view.scene, view.node, property)
      end,
    }
  end
  local function history(command)
    return function()
      view.scene:history(command)
    end
  end
  return {
    ["<CR>"] = on_property("Edit", edit),
    x = on_property("Reset to the default", function(scene, node, property)
      scene:change(node, { kind = "reset", property = property.name })
    end),
    o = on_property("Go to the source", function(scene, node, property)
      scene:reveal(node, property.range)
    end),
    u = { "Undo in the scene", history("undo") },
    ["<C-r>"] = { "Redo in the scene", history("redo") },
    ["<Esc>"] = { "Close", close },
  }
end

local function open_float(source)
  local buffer = ui.new_buffer("scenelens-inspector", keys())
  vim.b[buffer].scenelens_source = source
  local border = vim.list_contains({ "", "none" }, vim.o.winborder) and "rounded" or nil
  local look = { style = "minimal", border = border, footer = { { FOOTER, "ScenelensNote" } }, footer_pos = "center" }
  view = { buffer = buffer, window = vim.api.nvim_open_win(buffer, true, vim.tbl_extend("error", look, centred(1, 1))) }
  ui.style(view.window, { cursorline = true, wrap = true, linebreak = true, breakindent = true, winfixbuf = true })

  local group = vim.api.nvim_create_augroup("scenelens.inspector", {})
  server.on_change(group, refresh)
  vim.api.nvim_create_autocmd("VimResized", { group = group, callback = fit_window })
  vim.api.nvim_create_autocmd("WinEnter", {
    group = group,
    callback = vim.schedule_wrap(function()
      -- A prompt or a picker may be a float too.
      if vim.fn.win_gettype() == "" then
        close()
      end
    end),
  })
  ui.on_close(buffer, group, function()
    view = nil
  end)
end

---@param scene scenelens.Scene
---@param node scenelens.Node
function M.open(scene, node)
  scene:demand("scenelens/nodeProperties", scene:about(node), function(answer)
    close()
    open_float(scene.buffer)
    show(scene, node, answer.properties)
  end)
end

--- Inspects the node whose code the cursor is on, or else the root.
---@param buffer integer
---@param class? string
function M.open_at_cursor(buffer, class)
  if stage.is_document(buffer) then
    return ui.warn(stage.READ_ONLY)
  end
  Scene.load(buffer, class, function(scene, refusal)
    if not scene then
      ui.warn(refusal.reason)
    elseif not class and scene:class_at_cursor() ~= scene.class then
      M.open_at_cursor(buffer, scene:class_at_cursor())
    else
      M.open(scene, scene:node_at_cursor() or scene.nodes[1])
    end
  end)
end

return M
