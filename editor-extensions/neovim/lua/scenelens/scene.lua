--- One class's node tree, as the server gave it for one version of a buffer.
local server = require("scenelens.server")
local stage = require("scenelens.stage")
local ui = require("scenelens.ui")

---@class scenelens.Node
---@field index integer The server's, from 0
---@field name? string
---@field type? string
---@field path? string
---@field parent? scenelens.Node
---@field depth integer
---@field certain boolean
---@field complete boolean
---@field range? lsp.Range
---@field places lsp.Range[] Everything in this file that is about the node
---@field changes string[]

---@class scenelens.Scene
---@field buffer integer
---@field encoding string
---@field class? string Nil in a stage document
---@field classes { name: string, range: lsp.Range }[]
---@field version integer
---@field linked boolean
---@field nodes scenelens.Node[]
local Scene = {}
Scene.__index = Scene

local function new(buffer, answer)
  for place, node in ipairs(answer.nodes) do
    server.without_nulls(node)
    node.index = place - 1
    node.parent = node.parent and answer.nodes[node.parent + 1]
    node.depth = node.parent and node.parent.depth + 1 or 0
    node.places = vim.list_extend({ node.range }, node.ranges)
  end
  answer.buffer, answer.encoding = buffer, server.client(buffer).offset_encoding
  return setmetatable(answer, Scene)
end

--- `on_done` gets the scene, or nil and the server's refusal. With no class, the server picks the file's main one.
---@param buffer integer
---@param class? string
---@param on_done fun(scene?: scenelens.Scene, refusal?: table)
function Scene.load(buffer, class, on_done)
  local function on_answer(answer)
    if not answer.reason then
      on_done(new(buffer, answer))
    elseif class and not answer.is_stale then
      Scene.load(buffer, nil, on_done)
    else
      on_done(nil, answer)
    end
  end
  if stage.is_document(buffer) then
    stage.ask(buffer, on_answer)
  else
    server.ask(buffer, "scenelens/sceneTree", { class = class }, on_answer)
  end
end

--- How long to let changes settle before loading again. Loading a large scene would interrupt typing.
---@param scene? scenelens.Scene
---@return integer milliseconds
function Scene.pause(scene)
  return 40 + (scene and math.floor(#scene.nodes / 20) or 0)
end

local function line_text(buffer, line)
  return vim.api.nvim_buf_get_lines(buffer, line, line + 1, false)[1] or ""
end

---@return lsp.Position? cursor The buffer's, if a window shows it
function Scene:cursor()
  local window = ui.window_of(self.buffer)
  if window then
    local row, column = unpack(vim.api.nvim_win_get_cursor(window))
    local character = vim.str_utfindex(line_text(self.buffer, row - 1), self.encoding, column, false)
    return { line = row - 1, character = character }
  end
end

local function covers_line(range, line)
  return range.start.line <= line and line <= range["end"].line
end

local function is_before(first, second)
  return first.line < second.line or (first.line == second.line and first.character < second.character)
end

---@return string class The one that the cursor is in, or else this one
function Scene:class_at_cursor()
  local cursor = self:cursor()
  local class = cursor and vim.iter(self.classes):rfind(function(class)
    return covers_line(class.range, cursor.line)
  end)
  return class and class.name or self.class
end

--- The innermost node whose code holds the cursor, or else the first on its line.
---@return scenelens.Node?
function Scene:node_at_cursor()
  local cursor = self:cursor()
  local on_line, holder, start
  for _, node in ipairs(cursor and self.nodes or {}) do
    for _, range in ipairs(node.places) do
      if covers_line(range, cursor.line) then
        on_line = on_line or node
        local holds = not is_before(cursor, range.start) and is_before(cursor, range["end"])
        if holds and (not start or is_before(start, range.start)) then
          holder, start = node, range.start
        end
      end
    end
  end
  return holder or on_line
end

---@param position lsp.Position
---@return integer
function Scene:byte_column(position)
  return vim.str_byteindex(line_text(self.buffer, position.line), self.encoding, position.character, false)
end

---@param range lsp.Range
---@return string text On one line
function Scene:text(range)
  local start, stop = range.start, range["end"]
  local lines =
    vim.api.nvim_buf_get_text(self.buffer, start.line, self:byte_column(start), stop.line, self:byte_column(stop), {})
  return table.concat(vim.tbl_map(vim.trim, lines), " ")
end

--- Goes to a range, or to the node's code. A node that another file builds is shown where its ancestor is.
---@param node scenelens.Node
---@param range? lsp.Range
function Scene:reveal(node, range)
  range = range or node.range
  if range then
    ui.jump(self.buffer, range.start.line + 1, self:byte_column(range.start))
  elseif node.parent then
    self:reveal(node.parent)
  end
end

---@param node scenelens.Node
---@param more? table
---@return table params Those of a request about the node
function Scene:about(node, more)
  return vim.tbl_extend("error", { class = self.class, version = self.version, node = node.index }, more or {})
end

--- Whether each index means the same node in both.
local function has_same_nodes(scene, other)
  return scene.class == other.class
    and #scene.nodes == #other.nodes
    and vim.iter(scene.nodes):all(function(node)
      local twin = other.nodes[node.index + 1]
      return node.name == twin.name and node.type == twin.type and vim.deep_equal(node.range, twin.range)
    end)
end

--- As `server.demand`, for a request that names nodes. Their indices shift with no new version of the buffer when a
--- prefab changes or the file is reloaded, so the tree is read again first.
---@param method string
---@param params table
---@param on_answer fun(answer: table)
function Scene:demand(method, params, on_answer)
  Scene.load(self.buffer, self.class, function(current, refusal)
    if not current then
      ui.warn(refusal.reason)
    elseif has_same_nodes(self, current) then
      server.demand(self.buffer, method, params, on_answer)
    else
      server.announce_change()
      ui.warn("The scene has changed. Try again.")
    end
  end)
end

local function edit(scene, method, params)
  scene:demand(method, params, function(answer)
    server.apply(scene.buffer, answer.edit)
  end)
end

---@param node scenelens.Node
---@param change table As `scenelens/editNode` takes it
function Scene:change(node, change)
  edit(self, "scenelens/editNode", self:about(node, { change = change }))
end

---@param node scenelens.Node
---@param property string
---@param value any
function Scene:set(node, property, value)
  edit(self, "scenelens/setProperty", self:about(node, { property = property, value = value }))
end

---@param node scenelens.Node
function Scene:ask_to_rename(node)
  vim.ui.input({ prompt = "New name: ", default = node.name }, function(name)
    if name and name ~= "" and name ~= node.name then
      self:change(node, { kind = "rename", name = name })
    end
  end)
end

---@param command "undo"|"redo"
function Scene:history(command)
  vim.api.nvim_buf_call(self.buffer, vim.cmd[command])
end

return Scene
