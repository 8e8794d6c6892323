-- The guards as coroutines on a timer wheel. The eight-field guard is tested only when the host writes.
-- Arguments: guards, ticks, ticks of an act, period, and "time" or "memory".
-- Prints the counts, and then the seconds or the bytes per guard.

---@param index integer
---@return integer
local function whole(index) return math.floor(assert(tonumber(arg[index]))) end

local GUARDS, TICKS, ACT_TICKS, PERIOD = whole(1), whole(2), whole(3), whole(4)
local WHEEL, FLEE_TICKS, THREAT_TICKS = 32, 2, 3
local yield = coroutine.yield

---@class Guard
---@field threat integer
---@field fire integer
---@field flood integer
---@field noise integer
---@field wounds integer
---@field hunger integer
---@field thirst integer
---@field orders integer
---@field steps integer
---@field flees integer
---@field rests integer
---@field due integer the tick in which to resume it, or -1 while it awaits calm
---@field patrolling boolean
---@field resume fun(guard: Guard): integer gives the ticks to sleep, or 0 to await calm

---@param g Guard
---@return boolean
local function is_calm(g)
  return g.threat == 0 and g.fire == 0 and g.flood == 0 and g.noise == 0
    and g.wounds == 0 and g.hunger == 0 and g.thirst == 0 and g.orders == 0
end

---@param g Guard
local function live(g)
  while true do
    g.patrolling = is_calm(g)
    while g.patrolling do
      yield(ACT_TICKS)
      if not g.patrolling then break end
      g.steps = g.steps + 1
      yield(ACT_TICKS)
      if not g.patrolling then break end
      g.steps = g.steps + 1
      yield(ACT_TICKS)
      if g.patrolling then g.rests = g.rests + 1 end
    end
    yield(FLEE_TICKS)
    g.flees = g.flees + 1
    while g.threat ~= 0 do yield(0) end
  end
end

---@type Guard[][], integer[], Guard[]
local wheel, filled, guards = {}, {}, {}
for slot = 1, WHEEL do wheel[slot], filled[slot] = {}, 0 end

---@param g Guard
---@param tick integer
local function schedule(g, tick)
  local slot = tick % WHEEL + 1
  local count = filled[slot] + 1
  g.due, wheel[slot][count], filled[slot] = tick, g, count
end

---@param now integer
---@param phase integer
---@param level integer
local function set_threats(now, phase, level)
  for index = (phase - now) % PERIOD + 1, GUARDS, PERIOD do
    local g = guards[index]
    g.threat = level
    if g.patrolling and not is_calm(g) then
      g.patrolling = false
      if g.due ~= now then schedule(g, now) end
    elseif g.due < 0 and level == 0 then
      schedule(g, now)
    end
  end
end

local kilobytes = collectgarbage("count")
for index = 1, GUARDS do
  guards[index] = {
    threat = 0, fire = 0, flood = 0, noise = 0, wounds = 0, hunger = 0, thirst = 0, orders = 0,
    steps = 0, flees = 0, rests = 0, due = 0, patrolling = false, resume = coroutine.wrap(live),
  }
  schedule(guards[index], 0)
end

local start = os.clock()
for now = 0, TICKS - 1 do
  set_threats(now, 0, 1)
  set_threats(now, THREAT_TICKS, 0)
  local slot = now % WHEEL + 1
  local due = wheel[slot]
  for index = 1, filled[slot] do
    local g = due[index]
    if g.due == now then
      local ticks = g.resume(g)
      if ticks > 0 then schedule(g, now + ticks) else g.due = -1 end
    end
  end
  filled[slot] = 0
end

local steps, flees, rests = 0, 0, 0
for _, g in ipairs(guards) do steps, flees, rests = steps + g.steps, flees + g.flees, rests + g.rests end
print(steps .. " " .. flees .. " " .. rests)
if arg[5] == "memory" then
  collectgarbage()
  print((collectgarbage("count") - kilobytes) * 1024 / GUARDS)
else
  print(os.clock() - start)
end
