def dearest(prices)
  prices.first
end
