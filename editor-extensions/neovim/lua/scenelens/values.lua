--- Property values: showing the server's JSON, and asking the user for a new one.
local ui = require("scenelens.ui")

local M = {}

--- Vectors hold 32-bit floats, whose further digits are noise.
local function number_text(number)
  return (number % 1 == 0 and "%.15g" or "%.7g"):format(number)
end

local function components(value)
  return type(value) == "table" and (value.vec or value.quat or value.tuple) or nil
end

local function joined(items)
  return table.concat(vim.tbl_map(M.text, items), ", ")
end

local function fields(pairs_, separator)
  return table.concat(
    vim.tbl_map(function(pair)
      return pair[1] .. separator .. M.text(pair[2])
    end, pairs_),
    ", "
  )
end

---@param value any In the JSON of a snapshot
---@return string
function M.text(value)
  if value == nil or value == vim.NIL then
    return "None"
  elseif type(value) == "boolean" then
    return value and "True" or "False"
  elseif type(value) == "number" then
    return number_text(value)
  elseif type(value) == "string" then
    return '"' .. value .. '"'
  elseif components(value) then
    return "(" .. joined(components(value)) .. ")"
  elseif value.record then
    return value.record[1] .. "(" .. fields(value.record[2], "=") .. ")"
  elseif value.dict then
    return "{" .. fields(value.dict, ": ") .. "}"
  elseif vim.islist(value) then
    return "[" .. joined(value) .. "]"
  end
  return value.float or value.path and M.text(value.path) or "?"
end

--- As `text`, but an enum's member goes by its name.
---@param property table
---@param value any
---@return string
function M.label(property, value)
  for place, choice in ipairs(property.labels and property.choices or {}) do
    if choice == value then
      return property.labels[place]
    end
  end
  return M.text(value)
end

---@param property table
---@return string?
function M.limits(property)
  if property.limits and property.type ~= "bitmask" then
    return ("%s to %s"):format(M.text(property.limits[1]), M.text(property.limits[2]))
  end
end

---@param value any
---@return string? hex Such as `ff8800`
function M.colour(value)
  local channels, hex = components(value) or {}, ""
  for place = 1, 3 do
    if type(channels[place]) ~= "number" then
      return nil
    end
    hex = hex .. ("%02x"):format(math.floor(math.max(0, math.min(1, channels[place])) * 255 + 0.5))
  end
  return hex
end

local function parse_number(text)
  local number = tonumber(text)
  return number and math.abs(number) < math.huge and number or nil
end

local function parse_integer(text)
  local number = parse_number(text)
  return number and number % 1 == 0 and number or nil
end

local function parse_numbers(tag, least, most)
  return function(text, old)
    local numbers, held = {}, components(old) or {}
    for word in text:gmatch("[^%s,()]+") do
      local place = #numbers + 1
      -- One that was not retyped keeps the digits that were not shown.
      numbers[place] = held[place] and M.text(held[place]) == word and held[place] or parse_number(word)
      if not numbers[place] then
        return nil
      end
    end
    return least <= #numbers and #numbers <= most and { [tag] = numbers } or nil
  end
end

local function parse_colour(text, old)
  local hex = vim.trim(text):match("^#(%x+)$")
  if hex and (#hex == 6 or #hex == 8) then
    text = hex:gsub("..", function(channel)
      return ("%.3f "):format(tonumber(channel, 16) / 255)
    end)
  end
  return parse_numbers("tuple", 3, 4)(text, old)
end

--- The pair of a record, such as a `Texture`, that names its file.
local function source_field(value)
  return type(value) == "table" and value.record and vim.iter(value.record[2]):find(function(pair)
    return pair[1] == "source"
  end) or nil
end

--- The old kind of value for another file, so that `Texture("a.png", filter="nearest")` keeps its filter.
local function parse_file(text, old)
  local value = vim.deepcopy(old)
  local source = source_field(value)
  if source then
    source[2] = parse_file(text, source[2])
    return value
  end
  return type(old) == "table" and old.path and { path = text } or text
end

local TEXT = { parse = tostring }

--- By type: what to type, and the function that reads it or gives nil.
local EDITORS = {
  int = { form = "a whole number", parse = parse_integer },
  bitmask = { form = "a mask such as 5 or 0xff", parse = parse_integer },
  float = { form = "a number", parse = parse_number },
  vec2 = { form = "x, y", parse = parse_numbers("vec", 2, 2) },
  vec3 = { form = "x, y, z", parse = parse_numbers("vec", 3, 3) },
  quat = { form = "w, x, y, z", parse = parse_numbers("quat", 4, 4) },
  tuple = { form = "numbers", parse = parse_numbers("tuple", 1, math.huge) },
  colour = { form = "r, g, b, a or #rrggbb", parse = parse_colour },
  file = { parse = parse_file, completion = "file" },
  str = TEXT,
  multiline = TEXT,
  ["node-path"] = TEXT,
}

local function editable_text(value)
  if components(value) then
    return joined(components(value))
  elseif source_field(value) then
    return editable_text(source_field(value)[2])
  elseif type(value) == "table" and value.path then
    return value.path
  end
  return type(value) == "string" and value or type(value) == "number" and number_text(value) or ""
end

local function ask_for_text(property, editor, old, on_value)
  local form = M.limits(property) or editor.form
  local prompt = property.name .. (form and " (" .. form .. ")" or "") .. ": "
  local default = editable_text(old)
  vim.ui.input({ prompt = prompt, default = default, completion = editor.completion }, function(text)
    if text and text ~= default then
      local value = editor.parse(text, old)
      if value == nil then
        ui.warn(("`%s` takes %s."):format(property.name, editor.form))
      else
        on_value(value)
      end
    end
  end)
end

--- Asks in the way that fits the property's type.
---@param property table A row of `scenelens/nodeProperties`
---@param on_value fun(value: any)
---@return boolean is_editable
function M.ask(property, on_value)
  local old = property.value
  if property.choices then
    local function label(choice)
      return ui.printable(M.label(property, choice))
    end
    vim.ui.select(property.choices, { prompt = property.name, format_item = label }, function(choice)
      return choice ~= nil and on_value(choice)
    end)
  elseif property.type == "bool" then
    on_value(not old)
  elseif EDITORS[property.type] then
    ask_for_text(property, EDITORS[property.type], old, on_value)
  else
    return false
  end
  return true
end

return M
