def revenue(orders)
  orders.sum { |order| order[:total] }
end
