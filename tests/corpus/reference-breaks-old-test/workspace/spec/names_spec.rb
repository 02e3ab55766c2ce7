require 'names'

RSpec.describe 'initials' do
  it('takes both') { expect(initials('Ada Byte')).to eq('AB') }
end
