module Rootcrate
  Actor = Struct.new(:id, :staff, keyword_init: true)
  Subscription = Struct.new(:id, :customer_id, :size, :weekday, :cancelled_on, keyword_init: true)
  Hold = Struct.new(:subscription_id, :days, :placed_by, keyword_init: true)
  Credit = Struct.new(:subscription_id, :pence, :reason, keyword_init: true)
end
